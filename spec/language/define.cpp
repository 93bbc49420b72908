// Runs a program's top level, checks what it defined, and runs its mode's function on symbolic words.
#include <fmt/format.h>

#include <utility>

#include "spec/language/evaluator.hpp"
#include "spec/language/language.hpp"
#include "spec/spec.hpp"
#include "spec/text.hpp"

namespace hashjit::spec::language {
namespace {

// How a mode calls the program.
struct Signature {
  std::string_view name, parameters;
  bool takes_block;
  unsigned extra_words;
};

constexpr std::array<Signature, 4> signatures = {{
    {"compress", "state, block", true, 0},
    {"compress", "state, block, count_low, count_high, last", true, 3},
    {"permute", "state", false, 0},
    {"compress", "state, block, count_low, count_high, length, flags", true, 4},
}};
constexpr std::array<Signature, 2> finishing_signatures = {
    {{"finish", "state", false, 0}, {"finish", "state, count_low, count_high", false, 2}}};

std::string heading_of(const Signature& signature) {
  return fmt::format("def {}({}):", signature.name, signature.parameters);
}

class Definer {
 public:
  Definer(std::string_view text, const Code& code, Heap& heap, std::span<const Setting> overrides,
          std::span<const ArgumentSize> given)
      : code_(code), heap_(heap), evaluator_(text, code, heap, overrides, given) {}

  Definition run() && {
    evaluator_.run_top_level();
    result_.needed_argument = evaluator_.builtins().bound.finish();
    try {
      read_word_bits();
      read_byte_order();
      read_iv();
      read_mode();
      read_digest_bits();
      read_frame();
      evaluator_.end_top_level();
      run_primitive();
      run_finishing_step();
    } catch (Refusal& refusal) {
      if (!refusal.offset) refusal.offset = subject_;
      throw;
    }
    result_.parameters = evaluator_.builtins().parameters.finish();
    result_.known = std::move(evaluator_.builtins().known);
    return std::move(result_);
  }

 private:
  // Refusals from here on point at where the program assigned this.
  Value require(Global global, std::string_view example) {
    const Value value = evaluator_.value_of(global);
    if (value.is(Value::Kind::unassigned)) refuse_missing(name_of(global), example);
    subject_ = evaluator_.assigned_at(global);
    return value;
  }

  [[noreturn]] void refuse_missing(std::string_view name, std::string_view example) const {
    for (const Instruction& instruction : code_.instructions) {
      if (instruction.op != Instruction::Op::store || instruction.operand < global_names.size()) continue;
      const Variable& other = code_.variables[instruction.operand];
      if (other.function != 0 || other.name.size() < name.size() / 2 + 1) continue;
      const std::string hint = did_you_mean(other.name, {&name, 1});
      if (!hint.empty())
        refuse(instruction.offset, "the program defines '{}' but not '{}'{}", other.name, name, hint);
    }
    refuse(Offset{0}, "the program must define {}, as in '{}'", name, example);
  }

  [[nodiscard]] size_t word_size() const { return result_.primitive.word_bits / 8; }

  [[nodiscard]] bool is_bound() { return evaluator_.builtins().bound.are_bound(); }

  size_t add_to_start(std::span<const Value> words) {
    std::vector<WordId>& outputs = result_.start.primitive.outputs;
    for (size_t i = 0; is_bound() && i < words.size(); ++i) {
      const bool repeats = i != 0 && words[i] == words[i - 1];  // as the zeros that fill a block do
      outputs.push_back(repeats ? outputs.back() : evaluator_.graph().node_of(words[i]));
    }
    return words.size();
  }

  void read_word_bits() {
    require(Global::word_bits, "word_bits = 32");
    evaluator_.builtins().settle_word_bits();
    result_.primitive.word_bits = evaluator_.graph().word_bits;
  }

  void read_byte_order() {
    const Value value = require(Global::byte_order, R"(byte_order = "big")");
    const bool is_string = value.is(Value::Kind::string);
    const std::string_view order =
        is_string ? std::string_view(code_.strings[value.index()]) : describe(value);
    if (order != "big" && order != "little") {
      refuse(R"(byte_order is "big" or "little", not {})", is_string ? quote(order) : std::string(order));
    }
    result_.big_endian = order == "big";
  }

  std::span<const Value> words_in(std::string_view what, Value list) {
    if (!list.is_sequence()) refuse("{} must be a list of words, not {}", what, describe(list));
    for (const Value item : heap_.items(list)) {
      if (!item.is_number()) refuse("{} must be a list of words, and it holds {}", what, describe(item));
    }
    return heap_.items(list);
  }

  void read_iv() {
    const std::span<const Value> words = words_in("iv", require(Global::iv, "iv = [1, 2, 3, 4]"));
    if (words.empty() || words.size() * word_size() > max_state_size) {
      refuse("a state has from one word to {} bytes, and this iv has {} bytes", max_state_size,
             words.size() * word_size());
    }
    for (const Value word : words)
      result_.iv.push_back(is_bound() ? 0 : evaluator_.graph().constant_of(word));
    add_to_start(words);
    result_.primitive.state_words = static_cast<unsigned>(words.size());
  }

  void read_mode() {
    const Value value = require(Global::mode, "mode = merkle_damgard(block_words=16, length_words=2)");
    if (!value.is(Value::Kind::mode)) {
      refuse("mode must be a call of merkle_damgard, haifa, sponge or blake3_tree, not {}", describe(value));
    }
    const ModeCall& mode = result_.mode = evaluator_.builtins().modes[value.index()];
    if (mode.block_words * word_size() > max_block_size) {
      refuse("a block has at most {} bytes, and this one has {}", max_block_size,
             mode.block_words * word_size());
    }
    if (mode.length_words >= mode.block_words) {
      refuse("the length's {} and the padding's first byte don't fit a block of {}",
             counted(mode.length_words, "word"), counted(mode.block_words, "word"));
    }
    if (mode.kind == ModeCall::Kind::sponge && mode.block_words > result_.iv.size()) {
      refuse("a rate of {} words doesn't fit a state of {}", mode.block_words, result_.iv.size());
    }
    if (mode.kind == ModeCall::Kind::blake3_tree && (word_size() != 4 || result_.iv.size() != 8)) {
      refuse("blake3_tree needs a state of eight words of 32 bits");
    }
  }

  void read_digest_bits() {
    const Value value = require(Global::digest_bits, "digest_bits = 128");
    const Integer bits = heap_.integer_for({"digest_bits", "its length"}, value);
    if (bits < 1 || bits > Integer{max_digest_bits}) {
      refuse("digest_bits is from 1 to {}, not {}", max_digest_bits, decimal(bits));
    }
    result_.digest_bits = static_cast<unsigned>(bits);
    const bool extends =
        result_.mode.kind == ModeCall::Kind::sponge || result_.mode.kind == ModeCall::Kind::blake3_tree;
    if (const size_t state_bits = 8 * word_size() * result_.iv.size();
        !extends && result_.digest_bits > state_bits) {
      refuse("a digest of {} bits doesn't fit a state of {}", result_.digest_bits, state_bits);
    }
  }

  void read_frame() {
    const Builtins& calls = evaluator_.builtins();
    Start& start = result_.start;
    if (!calls.before.is(Value::Kind::unassigned)) {
      subject_ = calls.framed_at;
      if (result_.mode.kind == ModeCall::Kind::blake3_tree) refuse("a tree's message can't have a frame");
      start.before = add_to_start(words_in("each side of a frame", calls.before));
      start.after = add_to_start(words_in("each side of a frame", calls.after));
    }
    if (start.before > max_bytes_before_message || start.after > max_bytes_after_message) {
      refuse("a frame has at most {} and {} bytes, and this has {} and {}", max_bytes_before_message,
             max_bytes_after_message, start.before, start.after);
    }
    if (start.before + start.after != 0 && !is_bound() && result_.needed_argument.empty())
      refuse("a frame must be empty where no argument is given, unless the program needs one");
    start.primitive.word_bits = result_.primitive.word_bits;
    start.primitive.nodes = std::move(evaluator_.graph().nodes);
    drop_dead_nodes(start.primitive, last_uses(start.primitive));
  }

  Value input(Source source) { return evaluator_.graph().input(source, evaluator_.graph().nodes.size()); }

  Value input_list(unsigned count, Source source) {
    const Value list = heap_.sequence(Value::Kind::list, count);
    for (Value& item : heap_.items(list)) item = input(source);
    return list;
  }

  void run_primitive() {
    const Signature& signature = signatures[static_cast<size_t>(result_.mode.kind)];
    const Global name = signature.takes_block ? Global::compress : Global::permute;
    run_on_symbols(require(name, heading_of(signature)), signature, result_.primitive);
  }

  void run_finishing_step() {
    const Value function = evaluator_.builtins().finish;
    if (function.is(Value::Kind::unassigned)) return;
    subject_ = evaluator_.builtins().finished_at;
    const auto kind = static_cast<size_t>(result_.mode.kind);
    if (kind >= finishing_signatures.size()) refuse("only merkle_damgard and haifa have a finishing step");
    Primitive& finish = result_.finish.emplace();
    finish.word_bits = result_.primitive.word_bits;
    finish.state_words = result_.primitive.state_words;
    run_on_symbols(function, finishing_signatures[kind], finish);
  }

  void run_on_symbols(Value function, const Signature& signature, Primitive& primitive) {
    const std::string_view name = signature.name;
    primitive.block_words = signature.takes_block ? result_.mode.block_words : 0;
    primitive.extra_words = signature.extra_words;

    std::vector<Value> arguments = {input_list(primitive.state_words, from_state)};
    if (signature.takes_block) arguments.push_back(input_list(primitive.block_words, from_block));
    for (unsigned i = 0; i < primitive.extra_words; ++i) arguments.push_back(input(from_nothing));
    if (!function.is(Value::Kind::function) ||
        evaluator_.code_of(function).parameter_count != arguments.size()) {
      refuse("this mode needs '{}'", heading_of(signature));
    }
    const Value returned = evaluator_.run_function(function, arguments);

    if (returned.is(Value::Kind::none)) refuse("{} ends without returning its words", name);
    subject_ = evaluator_.returned_at();
    const std::span<const Value> words = words_in(fmt::format("{}'s result", name), returned);
    const size_t wanted = result_.mode.kind == ModeCall::Kind::blake3_tree ? 16 : primitive.state_words;
    if (words.size() != wanted)
      refuse("{} must return {}, and this is {}", name, counted(wanted, "word"), words.size());
    for (const Value word : words) primitive.outputs.push_back(evaluator_.graph().node_of(word));
    evaluator_.rounds().finish(primitive);
  }

  const Code& code_;
  Heap& heap_;
  Evaluator evaluator_;
  Definition result_;
  Offset subject_ = 0;
};

}  // namespace
}  // namespace hashjit::spec::language

hashjit::spec::Definition hashjit::spec::define(std::string_view text, std::span<const Setting> overrides,
                                                Tokens wanted, std::span<const ArgumentSize> given) {
  if (text.size() > max_text_size) {
    refuse_at(text, max_text_size,
              fmt::format("a program is at most {} KiB, and this is more", max_text_size / 1024));
  }
  try {
    std::vector<language::Token> tokens = language::tokenize(text);
    language::Heap heap;
    const language::Code code = translate(parse_tokens(tokens).front(), language::global_names, heap);
    std::string spelled = wanted == Tokens::spelled ? spell_tokens(tokens) : "";
    // The run reuses the tokens' memory, and so a process's first digest touches fewer new pages.
    tokens = decltype(tokens)();
    Definition definition = language::Definer(text, code, heap, overrides, given).run();
    definition.tokens = std::move(spelled);
    return definition;
  } catch (const language::Refusal& refusal) {
    refuse_at(text, refusal.offset.value_or(0), refusal.cause);
  }
}
