// The meaning of every op, for the builder's constant folding and the tests' interpreter.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "codegen/ir/program.hpp"

namespace hashjit::codegen {

using Arguments = std::array<Words, 3>;

// Computes any op that touches neither memory nor the loop.
Words eval(const Node& node, const Arguments& args, unsigned word_bits);

// The part of `eval` that covers the SHA instructions.
Words eval_sha(const Node& node, const Arguments& args);

// Byte `index` of a word or of packed words, the lowest first.
inline uint8_t byte_of(const Words& words, size_t index, size_t word_size) {
  return static_cast<uint8_t>(words[index / word_size] >> (8 * (index % word_size)));
}
inline void add_byte(Words& words, size_t index, size_t word_size, uint8_t byte) {
  words[index / word_size] |= uint64_t{byte} << (8 * (index % word_size));
}

template <class T>
constexpr T apply_table(uint64_t table, T x, T y, T z) {
  const auto row = [&](unsigned number) { return static_cast<T>(0 - (table >> number & 1)); };
  const auto choose = [](T by, T one, T zero) { return static_cast<T>(zero ^ (by & (one ^ zero))); };
  const auto half = [&](unsigned first) {
    return choose(y, choose(z, row(first + 3), row(first + 2)), choose(z, row(first + 1), row(first)));
  };
  return choose(x, half(4), half(0));
}

}  // namespace hashjit::codegen
