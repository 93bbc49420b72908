// Checks each built-in function's arguments, and does its work.
#include "spec/language/builtins.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "spec/language/sequences.hpp"
#include "spec/roots.hpp"
#include "spec/spec.hpp"
#include "spec/text.hpp"

namespace hashjit::spec::language {
namespace {

constexpr Decision as_rotation = {"a rotation's amount", "the choice of bits"};
constexpr Decision as_range_bound = {"a range's bound", "the number of passes"};
constexpr Decision as_root_argument = {"an argument of root_fractions", "the constants"};
constexpr Decision as_mode_argument = {"a mode's argument", "the padding"};

bool is_mode(Global function) { return function <= Global::blake3_tree; }

std::vector<std::string_view> keywords_of(Global mode) {
  if (mode == Global::merkle_damgard) return {"block_words", "length_words"};
  if (mode == Global::haifa) return {"block_words"};
  if (mode == Global::sponge) return {"rate_words", "first_pad", "last_pad"};
  return {"flags"};
}

[[noreturn]] void refuse_usage(Global function, std::string_view usage, size_t given) {
  refuse("{} takes {}, and this call has {}", name_of(function), usage, counted(given, "argument"));
}

std::vector<uint8_t> known_bytes(std::string_view role, std::string_view hex, std::string_view allowed) {
  if (const size_t bad = hex.find_first_not_of(allowed); bad != std::string_view::npos) {
    refuse("{} is in {}hex digits alone, and this has {}", role, allowed.size() == 16 ? "lower-case " : "",
           quote(hex.substr(bad, 1)));
  }
  if (hex.size() % 2 != 0) refuse("{} has an odd number of hex digits", role);
  return from_hex(hex);
}

}  // namespace

Value Builtins::call(Global function, std::span<const Value> arguments, Offset offset) {
  const size_t count = arguments.size();
  if (function >= Global::known && graph_.is_of_blocks)
    refuse("{} can't be called from the mode's function", name_of(function));
  switch (function) {
    case Global::rotr:
    case Global::rotl:
      if (count != 2) refuse_usage(function, "a word and an amount", count);
      return rotate(function, arguments[0], arguments[1]);
    case Global::bswap:
    case Global::word: {
      if (count != 1) refuse_usage(function, "one word or integer", count);
      const Value x = word_operand(function, arguments[0]);
      return function == Global::word ? graph_.word(x) : graph_.unary(WordOp::bswap, x);
    }
    case Global::select:
      if (count != 3) refuse_usage(function, "a word and two to choose from", count);
      return select(arguments[0], arguments[1], arguments[2]);
    case Global::len:
      if (count != 1) refuse_usage(function, "one list", count);
      if (!arguments[0].is_sequence()) refuse("len takes a list, not {}", describe(arguments[0]));
      return heap_.integer(heap_.items(arguments[0]).size());
    case Global::range:
    case Global::each_round:
      if (count < 1 || count > 3) refuse_usage(function, "from one to three integers", count);
      return range(function, arguments);
    case Global::root_fractions:
      if (count != 2) refuse_usage(function, "a degree and a count", count);
      return root_fractions(arguments[0], arguments[1]);
    case Global::param: return param(arguments);
    case Global::known:
      if (count != 2) refuse_usage(function, "a message and its digest", count);
      add_known(arguments[0], arguments[1], offset);
      return Value(Value::Kind::none);
    case Global::argument:
      if (count != 3) refuse_usage(function, "a name, and the fewest and the most bytes", count);
      settle_word_bits();
      return bound.bytes(string_argument("an argument's name", arguments[0]), arguments[1], arguments[2]);
    case Global::given:
      if (count != 1) refuse_usage(function, "an argument's name", count);
      return Value::small(bound.is_given(string_argument("an argument's name", arguments[0])) ? 1 : 0);
    case Global::frame:
      if (count != 2) refuse_usage(function, "the bytes before the message, and those after it", count);
      if (!before.is(Value::Kind::unassigned)) refuse("the message has a frame already");
      before = arguments[0];
      after = arguments[1];
      framed_at = offset;
      return Value(Value::Kind::none);
    case Global::finishing_step:
      if (count != 1) refuse_usage(function, "one function", count);
      if (!finish.is(Value::Kind::unassigned)) refuse("the program has a finishing step already");
      finish = arguments[0];
      finished_at = offset;
      return Value(Value::Kind::none);
    default:
      if (count == 0) return call_by_keywords(Value::at(Value::Kind::builtin, slot_of(function)), {});
      refuse("{}'s arguments need their keywords: {}=", name_of(function),
             fmt::format("{}", fmt::join(keywords_of(function), "=, ")));
  }
}

Value Builtins::call_by_keywords(Value function, std::span<const Value> keywords_and_values) {
  const auto mode = static_cast<Global>(function.index());
  if (!function.is(Value::Kind::builtin) || !is_mode(mode)) refuse("only a mode's arguments have keywords");
  const std::vector<std::string_view> keywords = keywords_of(mode);
  std::array<std::optional<unsigned>, 3> settings;
  for (size_t i = 0; i < keywords_and_values.size(); i += 2) {
    const std::string_view keyword = code_.strings[keywords_and_values[i].index()];
    const auto which = static_cast<size_t>(std::ranges::find(keywords, keyword) - keywords.begin());
    if (which == keywords.size())
      refuse("{} has no argument '{}'{}", name_of(mode), keyword, did_you_mean(keyword, keywords));

    // `define` has the exact limits on words, once it knows their size.
    const bool is_byte = !keyword.ends_with("_words");
    const Integer value = heap_.integer_for(as_mode_argument, keywords_and_values[i + 1]);
    if (is_byte && (value < 0 || value > 255))
      refuse("{} is a byte, from 0 to 255, and this is {}", keyword, decimal(value));
    if (const int least = keyword == "length_words" ? 0 : 1; !is_byte && value < least)
      refuse("{} is at least {}, and this is {}", keyword, least, decimal(value));
    if (!is_byte && value > Integer{max_block_size}) {
      refuse("a block has at most {} bytes, and {} is {}", max_block_size, keyword, decimal(value));
    }
    settings[which] = static_cast<unsigned>(value);
  }
  for (size_t i = 0; i < keywords.size() && mode != Global::blake3_tree; ++i) {
    if (!settings[i]) refuse("{} needs the argument '{}'", name_of(mode), keywords[i]);
  }
  ModeCall& made = modes.emplace_back();
  made.kind = static_cast<ModeCall::Kind>(mode);
  made.block_words = mode == Global::blake3_tree ? 16 : *settings[0];
  if (mode == Global::blake3_tree) made.flags = static_cast<uint8_t>(settings[0].value_or(0));
  if (made.flags % 16 != 0) refuse("flags is a multiple of 16, since the tree sets the four lowest itself");
  if (mode == Global::merkle_damgard) made.length_words = *settings[1];
  if (mode == Global::sponge) {
    made.first_pad = static_cast<uint8_t>(*settings[1]);
    made.last_pad = static_cast<uint8_t>(*settings[2]);
  }
  return Value::at(Value::Kind::mode, modes.size() - 1);
}

void Builtins::read_word_bits() {
  const Value bits = slots_[slot_of(Global::word_bits)];
  if (bits.is(Value::Kind::unassigned)) refuse("this needs the size of a word, so set word_bits before it");
  if (bits != Value::small(32) && bits != Value::small(64)) {
    refuse("word_bits is 32 or 64, not {}",
           bits.is_integer() ? decimal(heap_.number(bits)) : std::string(describe(bits)));
  }
  if (graph_.word_bits != 0)
    refuse("word_bits has changed since the program made words of {} bits", graph_.word_bits);
  graph_.word_bits = static_cast<unsigned>(bits.payload());
}

Value Builtins::word_operand(Global function, Value x) {
  if (!x.is_number()) refuse("{} takes a word or an integer, not {}", name_of(function), describe(x));
  settle_word_bits();
  return x;
}

const std::string& Builtins::string_argument(std::string_view role, Value value) const {
  if (!value.is(Value::Kind::string)) refuse("{} must be a string, not {}", role, describe(value));
  return code_.strings[value.index()];
}

Value Builtins::rotate(Global function, Value x, Value amount) {
  word_operand(function, x);
  const auto low_bits = static_cast<unsigned>(heap_.integer_for(as_rotation, amount));
  return graph_.unary(WordOp::rotr, x,
                      (function == Global::rotr ? low_bits : 0 - low_bits) & (graph_.word_bits - 1));
}

Value Builtins::select(Value condition, Value x, Value y) {
  for (const Value operand : {condition, x, y}) word_operand(Global::select, operand);
  const auto negated = [&](Value word) { return graph_.binary(WordOp::sub, Value::small(0), word); };
  // Any word but 0 has its top bit set, or its negative has.
  const Value either = graph_.binary(WordOp::bit_or, condition, negated(condition));
  const Value mask = negated(graph_.unary(WordOp::shr, either, graph_.word_bits - 1));
  const Value change = graph_.binary(WordOp::bit_and, graph_.binary(WordOp::bit_xor, x, y), mask);
  return graph_.word(graph_.binary(WordOp::bit_xor, y, change));
}

Value Builtins::range(Global function, std::span<const Value> arguments) {
  const auto bound = [&](size_t i) { return heap_.integer_for(as_range_bound, arguments[i]); };
  const size_t count = arguments.size();
  const Integer start = count > 1 ? bound(0) : 0, stop = bound(count > 1 ? 1 : 0),
                step = count > 2 ? bound(2) : 1;
  return make_range(heap_, function == Global::range ? Value::Kind::range : Value::Kind::rounds, start, stop,
                    step);
}

// The results are integers, as in the standards' tables, and become words when they meet one.
Value Builtins::root_fractions(Value degree, Value count) {
  const Integer root = heap_.integer_for(as_root_argument, degree),
                primes = heap_.integer_for(as_root_argument, count);
  if (root != 2 && root != 3) refuse("root_fractions' degree is 2 or 3, not {}", decimal(root));
  if (primes < 0 || primes > Integer{prime_count}) {
    refuse("root_fractions' count is from 0 to {}, not {}", prime_count, decimal(primes));
  }
  settle_word_bits();
  const Value result = heap_.sequence(Value::Kind::list, primes);
  const std::span<Value> items = heap_.items(result);
  for (size_t i = 0; i < items.size(); ++i) {
    items[i] = heap_.integer(root == 2 ? prime_square_root(i, graph_.word_bits)
                                       : prime_cube_root(i, graph_.word_bits));
  }
  return result;
}

Value Builtins::param(std::span<const Value> arguments) {
  const size_t count = arguments.size();
  const bool of_list =
      count >= 2 && (arguments[1].is(Value::Kind::list) || arguments[1].is(Value::Kind::tuple));
  if (count != 4 && (!of_list || count > 4)) {
    refuse(
        "param takes a key and a list, or those and a least length, or a key, a default, a lowest value and "
        "a highest");
  }
  const std::string& key = string_argument("a parameter's key", arguments[0]);
  if (!of_list) return parameters.integer(key, arguments[1], arguments[2], arguments[3]);
  if (count == 4) return parameters.integers(key, arguments[1], arguments[2], arguments[3]);
  settle_word_bits();
  return parameters.words(key, arguments[1], count == 3 ? std::optional(arguments[2]) : std::nullopt);
}

void Builtins::add_known(Value message, Value digest, Offset offset) {
  constexpr std::string_view either_case = "0123456789abcdefABCDEF";
  constexpr std::string_view message_role = "a known answer's message",
                             digest_role = "a known answer's digest";
  if (known.size() == max_known_answers) refuse("a program has at most {} known answers", max_known_answers);
  known.push_back({known_bytes(message_role, string_argument(message_role, message), either_case),
                   known_bytes(digest_role, string_argument(digest_role, digest), either_case.substr(0, 16)),
                   offset});
  size_t total = 0;
  for (const KnownAnswer& answer : known) total += answer.message.size();
  if (total > max_known_bytes)
    refuse("the known answers' messages have at most {} bytes together", max_known_bytes);
}

}  // namespace hashjit::spec::language
