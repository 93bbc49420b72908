// Runs a program, checks that the engine can take what it defines, and holds it to its known answers.
#include "spec/load.hpp"

#include <algorithm>
#include <utility>

#include "spec/block_function.hpp"
#include "spec/identity.hpp"
#include "spec/language/language.hpp"
#include "spec/language/limits.hpp"
#include "spec/message.hpp"
#include "spec/source.hpp"
#include "spec/text.hpp"

namespace hashjit::spec {
namespace {

static_assert(language::max_state_size <= max_state_size && language::max_block_size <= max_block_size);

Mode mode_of(const Definition& definition) {
  const ModeCall& call = definition.mode;
  const size_t word_size = definition.primitive.word_bits / 8;
  const size_t block_size = call.block_words * word_size;
  switch (call.kind) {
    case ModeCall::Kind::merkle_damgard: break;
    case ModeCall::Kind::haifa: return Mode::haifa(block_size, word_size, definition.big_endian);
    case ModeCall::Kind::sponge:
      return Mode::sponge(block_size, call.first_pad, call.last_pad, definition.big_endian);
    case ModeCall::Kind::blake3_tree: return Mode::blake3_tree(definition.big_endian);
  }
  return Mode::merkle_damgard(block_size, call.length_words * word_size, definition.big_endian);
}

std::shared_ptr<const Spec> root_output_of(Spec spec, const Definition& definition, const Mode& mode,
                                           const std::string& identity) {
  Primitive primitive = root_function(definition.primitive, mode);
  Interpreter interpreter(primitive, definition.big_endian);
  spec.iv.resize(primitive.state_words);
  spec.program = std::make_shared<const HashProgram>(HashProgram{
      mode, std::move(primitive), std::move(interpreter), {}, "", identity + " (root output)", nullptr});
  return std::make_shared<const Spec>(std::move(spec));
}

// Takes the definition's primitive.
Spec spec_of(Definition& definition, std::string_view catalogue_name, std::string identity) {
  const Mode mode = mode_of(definition);
  Spec spec;
  spec.family = Family::program;
  spec.word_bits = definition.primitive.word_bits;
  spec.rounds = definition.primitive.rounds;
  spec.digest_bits = definition.digest_bits;
  spec.iv = definition.iv;
  std::ranges::copy(first_mode_words(mode), std::back_inserter(spec.iv));
  if (spec.state_size() > max_state_size) {
    reject("iv: with the mode's {} words, the state has {} bytes, and the limit is {}", mode.mode_words(),
           spec.state_size(), max_state_size);
  }
  std::shared_ptr<const Spec> root_output;
  if (mode.kind() == Mode::Kind::blake3_tree) root_output = root_output_of(spec, definition, mode, identity);
  definition.primitive = block_function(std::move(definition.primitive), mode);

  std::vector<Setting> parameters;
  for (const Parameter& parameter : definition.parameters)
    parameters.push_back({parameter.key, parameter.value});
  Interpreter interpreter(definition.primitive, definition.big_endian);
  spec.program = std::make_shared<const HashProgram>(
      HashProgram{mode, std::move(definition.primitive), std::move(interpreter), std::move(parameters),
                  std::string(catalogue_name), std::move(identity), std::move(root_output)});
  return spec;
}

void check_known_answers(const Spec& spec, std::string_view text, std::span<const KnownAnswer> answers) {
  std::vector<uint8_t> computed(spec.digest_size());
  for (const KnownAnswer& answer : answers) {
    digest(spec, answer.message, computed.data());
    if (computed != answer.digest) {
      refuse_at(
          text, answer.offset,
          fmt::format("this known answer fails: the program gives {}; if you changed the hash on purpose, "
                      "put that here or remove the line",
                      to_hex(computed)));
    }
  }
}

}  // namespace

Spec load_user_program(std::string_view text, std::span<const Setting> overrides) {
  Definition definition = define(text, overrides);
  Spec spec = spec_of(definition, "", user_program_identity(definition));
  if (std::ranges::all_of(definition.parameters, &Parameter::is_default))
    check_known_answers(spec, text, definition.known);
  return spec;
}

Spec load_catalogue_program(const Preset& preset, const std::vector<Setting>& overrides) {
  const auto mode = [&] { return mode_of(define(preset.program)); };
  if (!value_of(overrides, "feed_forward").empty() && mode().kind() == Mode::Kind::sponge)
    reject("feed_forward: {} is a sponge, and its permutation has none to drop", preset.name);
  if (from_decimal_or_hex(value_of(overrides, "digest_bits")) > 8 * max_digest_size &&
      has_long_output(mode()))
    reject("digest_bits: a digest has at most 512 bits; hashjit_xof and `hashjit sum -l` give more");
  std::vector<Setting> values = preset.values;
  override_settings(values, overrides);
  Definition definition = define(preset.program, values, Tokens::dropped);
  // The size in bytes enters such a hash's first state.
  if (definition.mode.kind == ModeCall::Kind::haifa && definition.digest_bits % 8 != 0)
    reject("digest_bits: {} takes a multiple of 8", preset.name);
  return spec_of(definition, preset.name, catalogue_identity(preset, definition));
}

}  // namespace hashjit::spec
