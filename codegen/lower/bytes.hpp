// Messages, states and digests as lists of bytes, each of which says where it comes from.
//
// Shapes and units talk only in these. Code appears when bytes are gathered into a register, so a digest that
// feeds the next message is never swapped or unpacked on the way.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "codegen/ir/builder.hpp"

namespace hashjit::codegen {

struct Byte {
  enum class Kind : uint8_t { constant, memory, value, any };
  Kind kind = Kind::any;
  uint32_t source = 0;  // a Field or a Value
  uint32_t index = 0;   // the constant, the offset in the field, or the byte of the value, lowest first
  uint8_t mask = 0xFF;  // the bits that are kept
};
using Bytes = std::vector<Byte>;

inline Byte constant_byte(uint8_t value) { return {Byte::Kind::constant, 0, value}; }
Bytes memory_bytes(Field field, size_t offset, size_t size);

// Every byte of a value, the lowest first.
Bytes bytes_of(Expr value);

// A word or a packed value, by the count of bytes, with the first of them lowest.
Expr gather(Builder& builder, std::span<const Byte> wanted);

// Stores bytes at the lane's output.
void write(Builder& builder, std::span<const Byte> bytes);

inline constexpr int unused_word = -1;

// Which words of a state or a block each register holds, the lowest first.
struct Arrangement {
  using Registers = std::vector<std::vector<int>>;  // one word in each, or a packed value's worth
  bool big_endian = false;
  Registers registers;

  // `words` words in order, `per_register` to a register. The last register may have unused ones.
  static Arrangement in_order(bool big_endian, size_t words, size_t per_register);

  [[nodiscard]] std::vector<Expr> pack(Builder& builder, std::span<const Byte> bytes) const;
  [[nodiscard]] Bytes unpack(std::span<const Expr> values) const;
};

}  // namespace hashjit::codegen
