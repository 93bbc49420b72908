// Calls a kernel with known values in every register and on a stack of its own, and keeps what it left there.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "codegen/lane.hpp"

namespace hashjit::test {

// The kernel's stack lies just below. Addresses are numbers, since the call may happen on another machine.
struct alignas(64) Watch {
  std::array<uint64_t, 32> general = {};
  uint64_t kernel = 0;
  uint64_t caller_stack = 0;
  alignas(64) std::array<uint64_t, 512> vectors = {};  // v0 to v31, or an XSAVE area

  Watch() = default;
  Watch(uint64_t kernel_address, uint64_t lanes, uint64_t count);
};

// What the stack holds before the call.
inline constexpr uint64_t stack_canary = 0xCA11'AB1E'57AC'0000;

// Each names the first fault, or gives nothing.
std::string lost_register(const Watch& before, const Watch& after);
std::string written_beyond(size_t frame_size, std::span<const uint64_t> stack);
std::string data_left(const Watch& before, const Watch& after, std::span<const uint64_t> stack);

extern "C" {
// Position-independent, and ends at `call_watched_end`. On x86 it needs XSAVE.
HASHJIT_KERNEL_ABI void call_watched(Watch* watch);
void call_watched_end();
}

}  // namespace hashjit::test
