// The built-in functions, and the global names that mean something to hashjit.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "spec/language/arguments.hpp"
#include "spec/language/code.hpp"
#include "spec/language/language.hpp"
#include "spec/language/parameters.hpp"

namespace hashjit::spec::language {

// A Global is the slot of the variable of that name. As in Python, a program may assign to any of them.
// clang-format off
enum class Global : Slot {
  merkle_damgard, haifa, sponge, blake3_tree,  // in the order of ModeCall::Kind
  rotr, rotl, bswap, word, select, len, range, each_round, root_fractions, param,
  known, argument, given, frame, finishing_step,  // Only the top level calls these.
  word_bits, byte_order, mode, iv, digest_bits, compress, permute,  // The program defines these.
};

inline constexpr std::array<std::string_view, 26> global_names = {
  "merkle_damgard", "haifa", "sponge", "blake3_tree",
  "rotr", "rotl", "bswap", "word", "select", "len", "range", "each_round", "root_fractions", "param",
  "known", "argument", "given", "frame", "finishing_step",
  "word_bits", "byte_order", "mode", "iv", "digest_bits", "compress", "permute",
};
// clang-format on

constexpr Slot slot_of(Global global) { return static_cast<Slot>(global); }
constexpr std::string_view name_of(Global global) { return global_names[slot_of(global)]; }
inline constexpr Slot builtin_count = slot_of(Global::word_bits);

class Builtins {
 public:
  Builtins(Heap& heap, Graph& graph, const Code& code, const std::vector<Value>& slots,
           std::span<const Setting> overrides, std::span<const ArgumentSize> given)
      : parameters(heap, graph, overrides),
        bound(heap, graph, given),
        heap_(heap),
        graph_(graph),
        code_(code),
        slots_(slots) {}

  Parameters parameters;
  Arguments bound;
  std::vector<ModeCall> modes;
  std::vector<KnownAnswer> known;
  // What the calls of `frame` and `finishing_step` were given, and where they stand.
  Value before, after, finish;
  Offset framed_at = 0, finished_at = 0;

  Value call(Global function, std::span<const Value> arguments, Offset offset);
  Value call_by_keywords(Value function, std::span<const Value> keywords_and_values);

  // Takes the graph's word size from the program's `word_bits`, which can't change from then on.
  void settle_word_bits() {
    if (slots_[slot_of(Global::word_bits)] != Value::small(graph_.word_bits) || graph_.word_bits == 0)
      read_word_bits();
  }

 private:
  void read_word_bits();
  Value word_operand(Global function, Value x);
  [[nodiscard]] const std::string& string_argument(std::string_view role, Value value) const;
  Value rotate(Global function, Value x, Value amount);
  Value select(Value condition, Value x, Value y);
  Value range(Global function, std::span<const Value> arguments);
  Value root_fractions(Value degree, Value count);
  Value param(std::span<const Value> arguments);
  void add_known(Value message, Value digest, Offset offset);

  Heap& heap_;
  Graph& graph_;
  const Code& code_;
  const std::vector<Value>& slots_;
};

}  // namespace hashjit::spec::language
