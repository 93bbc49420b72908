// Checks from its bytes alone that a kernel is constant-time. docs/security.md says what that covers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "codegen/target.hpp"

namespace hashjit::audit {

using codegen::Arch;

struct Finding {
  size_t offset = 0;
  std::string instruction;
  std::string cause;
};

struct Report {
  size_t instructions = 0;        // that can be reached
  std::vector<Finding> findings;  // by offset; none where the kernel passes
};

// `bytes` has a KernelFunction at offset 0, which must stay within the first `code_size` of them. Its count
// and the pointers of `lanes` lanes are public, and all else is secret. A `keyed` kernel may use only what
// the CPU's maker lists as taking a fixed time. Throws std::invalid_argument.
Report check(Arch arch, std::span<const uint8_t> bytes, size_t code_size, size_t lanes, bool keyed = false);

// `0x1f: div ecx: it isn't on the list of fixed-time instructions`
std::string to_string(const Finding& finding);

}  // namespace hashjit::audit
