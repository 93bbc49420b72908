// A message's output, in pieces of any size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/run/partial_hash.hpp"
#include "engine/run/tree.hpp"
#include "spec/tree.hpp"

namespace hashjit::engine {

// Throws codegen::Unsupported unless the hash is a sponge or a tree.
void require_long_output(const Hasher& hasher);

class Output {
 public:
  // Ends a copy of the message.
  Output(const Hasher& hasher, const Kernel& kernel, const PartialHash& message);

  // Gives the next bytes. `kernel` is that of one lane, and says by `keyed` whether it wipes its traces.
  void read(const Hasher& hasher, const Kernel& kernel, bool keyed, std::span<uint8_t> out);

 private:
  void read_sponge(const Hasher& hasher, const Kernel& kernel, std::span<uint8_t> out);
  void read_tree(const Hasher& hasher, const Kernel& kernel, bool keyed, std::span<uint8_t> out);

  alignas(16) State state_;  // a sponge's
  spec::tree::Node root_;
  uint64_t position_ = 0;
};

// The digest of a message so far, in any mode.
void finish_any(const Hasher& hasher, const Kernel& kernel, bool keyed, const PartialHash& message,
                uint8_t* out);

// For a sponge or a tree.
void cut_output(const Hasher& hasher, const uint8_t* data, size_t size, Cut cut, uint8_t* out, Spread spread);

[[gnu::always_inline]] inline void digest_any(const Hasher& hasher, const Kernel& kernel, const uint8_t* data,
                                              size_t size, uint8_t* out) {
  if (!hasher.is_tree()) [[likely]]
    return hasher.digest(kernel, data, size, out);
  cut_output(hasher, data, size, digest_cut(hasher.spec()), out, Spread::lanes_and_threads);
}

}  // namespace hashjit::engine
