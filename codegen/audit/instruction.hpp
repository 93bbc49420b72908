// What a decoder tells the analysis: where an instruction takes data from, and where it puts it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hashjit::audit {

// Below 32 a general register or a mask register, as the decoder numbers them.
using Place = uint8_t;
inline constexpr Place first_flag = 32;  // of six
// Always secret. One place stands for every vector register, so no partial write to one can lose a secret.
inline constexpr Place vectors = 38;
inline constexpr Place program_counter = 39;
inline constexpr Place zero = 40;     // ignores writes
inline constexpr Place scratch = 41;  // and the next; for values within one instruction
inline constexpr size_t place_count = 43;

using Places = uint64_t;
constexpr Places only(Place place) { return Places{1} << place; }

// base + index * scale + offset, in 64 bits.
struct Sum {
  Place base = zero;
  int64_t offset = 0;
  Place index = zero;
  int64_t scale = 1;
};

struct Step {
  enum class Op : uint8_t {
    set,    // place = sum
    mask,   // place = sum.base & sum.offset
    mix,    // each of `to` becomes some function of `from`
    load,   // place = the `size` bytes at sum
    store,  // the `size` bytes at sum = place
    guard,  // `from` selects the bytes of a memory access
  };
  Op op = Op::mix;
  Place place = zero;
  unsigned size = 0;
  Sum sum = {};
  Places to = 0, from = 0;
};

inline constexpr std::string_view not_listed = "it isn't on the list of fixed-time instructions";

struct Instruction {
  enum class Flow : uint8_t {
    next,
    branch,  // to `target` or the next, as `condition` decides
    jump,
    leave,  // to the address in `destination`
  };
  size_t size = 0;
  std::string_view refusal;    // why it can't pass, whatever the data
  bool is_unpromised = false;  // the CPU's maker doesn't list it as taking a fixed time
  std::vector<Step> steps;
  Flow flow = Flow::next;
  int64_t target = 0;  // from the instruction's first byte
  Places condition = 0;
  Place destination = zero;

  void set(Place place, Sum sum) { steps.push_back({Step::Op::set, place, 0, sum}); }
  void mask(Place place, Place from, int64_t bits) {
    steps.push_back({Step::Op::mask, place, 0, {from, bits}});
  }
  void mix(Places to, Places from) { steps.push_back({.op = Step::Op::mix, .to = to, .from = from}); }
  void load(Place place, Sum at, unsigned bytes) { steps.push_back({Step::Op::load, place, bytes, at}); }
  void store(Place place, Sum at, unsigned bytes) { steps.push_back({Step::Op::store, place, bytes, at}); }
  void guard(Places from) { steps.push_back({.op = Step::Op::guard, .from = from}); }
};

// An instruction set and its calling convention. The functions read the start of `code`.
struct Decoder {
  Instruction (*decode)(std::span<const uint8_t> code);
  std::string (*text)(std::span<const uint8_t> code, size_t offset);
  Place lanes, count, stack;
  Place link;  // `zero` where the return address is on the stack
};

extern const Decoder x86_decoder;
extern const Decoder a64_decoder;

}  // namespace hashjit::audit
