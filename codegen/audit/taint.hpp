// What is known about each register, flag and stack byte at one point of a kernel, on every path to it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string_view>

#include "codegen/audit/instruction.hpp"

namespace hashjit::audit {

// The stack's alignment at a call, and the most that a kernel may raise it to.
inline constexpr uint64_t call_alignment = 16;
inline constexpr uint64_t frame_alignment = 64;

struct Value {
  enum class Kind : uint8_t {
    number,  // made of constants and the count
    table,   // an address in the lane table
    stack,
    buffer,  // a lane's pointer, plus a number
    return_address,
    opaque,  // public, but it could point anywhere
    secret,
  };
  Kind kind = Kind::secret;
  // The value is one of `choices`, which start at `offset` and lie `step` apart. With none, it is unknown.
  // A relay's pointers have several, since its copies trade places.
  uint8_t choices = 0;
  uint64_t offset = 0;
  uint64_t step = 0;

  [[nodiscard]] bool exact() const { return choices == 1; }
  [[nodiscard]] uint64_t spread() const { return choices == 0 ? 0 : (choices - 1) * step; }
  bool operator==(const Value&) const = default;
};

class Taint {
 public:
  // At a kernel's entry. The caller's stack pointer lies `misalignment` bytes past a multiple of 64.
  Taint(const Decoder& decoder, size_t lanes, uint64_t misalignment);

  // Gives what is wrong with the instruction, or nothing.
  std::string_view run(const Instruction& instruction);

  // Keeps what holds on both paths. Gives whether that changed anything.
  bool join(const Taint& other);

  // Whether `misalignment` has mattered so far.
  [[nodiscard]] bool realigned() const { return realigned_; }

 private:
  struct Slot {
    unsigned size = 0;
    Value value;
  };

  std::string_view run(const Step& step);
  void write(Place place, Value value);
  [[nodiscard]] Value mixed(Places places) const;
  [[nodiscard]] Value added(const Sum& sum) const;
  Value masked(Value value, uint64_t bits);
  [[nodiscard]] Value load(Value address, unsigned size) const;
  std::string_view store(Value address, unsigned size, Value value);

  std::array<Value, place_count> places_;
  std::map<uint64_t, Slot> slots_;  // the stack's public bytes, by address; they never overlap
  Place stack_pointer_;
  uint64_t table_size_;
  uint64_t frame_end_;
  bool realigned_ = false;
};

}  // namespace hashjit::audit
