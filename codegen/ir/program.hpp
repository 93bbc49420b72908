// The IR (intermediate representation): the work of one lane, which is one message or one chain.
//
// A program is a list of nodes. Each node computes one value from earlier values and never changes it (SSA).
// A node runs in one of three phases: once before a counted loop, in each iteration, or once after the loop.
// An iteration sees the one before only through `carried` nodes, and the epilogue only through `last` nodes.
// verify.cpp checks these rules, and `hashjit emit --as ir` prints a program.
//
// The IR has no branch, multiply or divide, and an address is a field of the lane and a constant offset. So
// no program can let data decide its timing.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/plan.hpp"
#include "codegen/shape.hpp"

namespace hashjit::codegen {

// Each op has a name and a signature, which gives the types of the arguments, a colon, and the result's type.
// `w` is a word, `p` is packed words, and `t` is the node's own type, whichever that is: such an op works on
// each word of a packed value. A capital marks an argument that may be absent. `imm` is Node::imm.
#define HASHJIT_OPS(OP)                                                                                   \
  OP(constant, ":t") /* imm holds the words. */                                                           \
  OP(load, ":t")     /* Reads a byte, a little-endian word or 16 bytes. imm holds field, offset, size. */ \
  OP(store, "t:t")   /* Writes as a load reads. */                                                        \
  OP(carried, "t:t") /* The argument at first, and then its Carry's `next`. imm is a label. */            \
  OP(last, "t:t")    /* A carried value once the loop has ended. */                                       \
  OP(fresh, "t:t")   /* The argument, kept in the loop and shared with no equal. imm is a label. */       \
  OP(add, "tt:t")                                                                                         \
  OP(sub, "tt:t")                                                                                         \
  OP(shl, "t:t") /* imm is the amount, as for the next two. */                                            \
  OP(shr, "t:t")                                                                                          \
  OP(rotr, "t:t")                                                                                         \
  OP(bswap, "t:t")                                                                                        \
  OP(logic, "tTT:t")   /* imm is a truth table over input_x, input_y and input_z. */                      \
  OP(sigma, "t:t")     /* Xors three right rotations. imm has the amounts, and 1 if the last shifts. */   \
  OP(pack, "w:p")      /* A word, and then zeros. */                                                      \
  OP(pair, "ww:p")     /* Two words, each plus its own word of imm, and then zeros. */                    \
  OP(extract, "p:w")   /* imm says which word. */                                                         \
  OP(shuffle, "pP:p")  /* imm is a ByteChoices. */                                                        \
  OP(shr_pairs, "p:p") /* Shifts each two 32-bit words as one. imm is the amount. */                      \
  OP(x86_sha256_rounds, "ppp:p") /* The rest are the SHA instructions, with their operands in order. */   \
  OP(sha256_expand1, "pp:p")     /* x86 and Arm agree on this one. */                                     \
  OP(x86_sha256_expand2, "pp:p")                                                                          \
  OP(x86_sha1_rounds, "pp:p") /* imm is the stage, from 0 to 3. */                                        \
  OP(x86_sha1_next_e, "pp:p")                                                                             \
  OP(x86_sha1_expand1, "pp:p")                                                                            \
  OP(x86_sha1_expand2, "pp:p")                                                                            \
  OP(arm_sha256_abcd, "ppp:p")                                                                            \
  OP(arm_sha256_efgh, "ppp:p")                                                                            \
  OP(arm_sha256_expand2, "ppp:p")                                                                         \
  OP(arm_sha512_t1, "ppp:p")                                                                              \
  OP(arm_sha512_ab, "ppp:p")                                                                              \
  OP(arm_sha512_expand1, "pp:p")                                                                          \
  OP(arm_sha512_expand2, "ppp:p")                                                                         \
  OP(arm_sha1_rounds, "ppp:p") /* imm is the stage. */                                                    \
  OP(arm_sha1_next_e, "p:p")                                                                              \
  OP(arm_sha1_expand1, "ppp:p")                                                                           \
  OP(arm_sha1_expand2, "pp:p")

enum class Op : uint8_t {
#define HASHJIT_OP(name, signature) name,
  HASHJIT_OPS(HASHJIT_OP)
#undef HASHJIT_OP
};
std::string_view to_string(Op op);
std::string_view to_string(Field field);

enum class Type : uint8_t { word, packed };  // packed is 128 bits of words, the first one lowest
enum class Phase : uint8_t { prologue, body, epilogue };

using Value = uint32_t;  // an index into Program::nodes
inline constexpr Value no_value = UINT32_MAX;

using Words = std::array<uint64_t, 4>;
inline constexpr size_t packed_size = 16;

// Truth tables are written as expressions over these: x ^ y is input_x ^ input_y.
inline constexpr uint8_t input_x = 0xF0, input_y = 0xCC, input_z = 0xAA;
inline constexpr std::array<uint8_t, 3> logic_inputs = {input_x, input_y, input_z};

// For each byte of a shuffle's result: 0-15 from the first argument, 16-31 from the second, or zero_byte.
using ByteChoices = std::array<uint8_t, packed_size>;
inline constexpr uint8_t zero_byte = 0x80;

struct Node {
  Op op = Op::constant;
  Type type = Type::word;
  std::array<Value, 3> args = {no_value, no_value, no_value};
  // The operands that are known at compile time.
  Words imm = {};
  Phase phase = Phase::prologue;
  // When the value is wanted, counted in rounds. Instructions stand in this order until they are reordered.
  float time = 0;

  [[nodiscard]] size_t arity() const {
    return args[0] == no_value ? 0 : args[1] == no_value ? 1 : args[2] == no_value ? 2 : 3;
  }
  [[nodiscard]] std::span<const Value> operands() const { return std::span(args).first(arity()); }
  [[nodiscard]] bool is_sum() const { return op == Op::add || op == Op::sub; }
  [[nodiscard]] Field field() const { return static_cast<Field>(imm[0]); }
  [[nodiscard]] size_t offset() const { return imm[1]; }
  [[nodiscard]] size_t size() const { return imm[2]; }
  [[nodiscard]] ByteChoices choices() const;
};

// The `carried` node `value` takes the value of `next` at the end of each iteration.
struct Carry {
  Value value, next;
};

struct Program {
  unsigned word_bits = 32;
  std::vector<Node> nodes;  // arguments come before their users
  std::vector<Carry> carries;
  Regions regions;

  [[nodiscard]] const Region& region(Field field) const { return regions[field]; }
  [[nodiscard]] size_t word_size() const { return word_bits / 8; }
  [[nodiscard]] uint64_t word_mask() const { return ~uint64_t{0} >> (64 - word_bits); }
};

// Gives a heading for each phase, and under it a line for each value. Nothing parses the text, so its form
// may change.
std::string to_string(const Program& program);

// Writes a truth table with C's operators, over the names of input_x, input_y and input_z.
std::string formula_of(uint8_t table, const std::array<std::string, 3>& names);

// Drops what no store depends on.
Program prune(Program program);

// Counts the nodes and carries that read each value.
std::vector<unsigned> count_uses(const Program& program);

// Counts the bytes that the prologue computes and the loop reads, in all of the plan's lanes together.
size_t bytes_kept_for_loop(const Program& program, const Plan& plan);

// The limit on those bytes is a quarter of the stack that callers are told to give a thread.
inline constexpr size_t max_kept_bytes = size_t{32} * 1024;

}  // namespace hashjit::codegen
