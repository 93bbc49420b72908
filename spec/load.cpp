// Runs a program, checks that the engine can take what it defines, and holds it to its known answers.
#include "spec/load.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "spec/block_function.hpp"
#include "spec/built.hpp"
#include "spec/family.hpp"
#include "spec/identity.hpp"
#include "spec/interpreter.hpp"
#include "spec/language/language.hpp"
#include "spec/message.hpp"
#include "spec/source.hpp"
#include "spec/text.hpp"

namespace hashjit::spec {

// Racing threads make equal primitives, and there is no lock for a forked child to inherit.
struct KeptPrimitive {
  std::atomic<const Primitive*> value = nullptr;
  ~KeptPrimitive() { delete value; }
};

namespace {

Mode mode_of(const Definition& definition) {
  const ModeCall& call = definition.mode;
  const size_t word_size = definition.primitive.word_bits / 8;
  const size_t block_size = call.block_words * word_size;
  switch (call.kind) {
    case ModeCall::Kind::merkle_damgard: break;
    case ModeCall::Kind::haifa: return Mode::haifa(block_size, word_size, definition.big_endian);
    case ModeCall::Kind::sponge:
      return Mode::sponge(block_size, call.first_pad, call.last_pad, definition.big_endian);
    case ModeCall::Kind::blake3_tree: return Mode::blake3_tree(definition.big_endian, call.flags);
  }
  return Mode::merkle_damgard(block_size, call.length_words * word_size, definition.big_endian);
}

using Role = HashProgram::Role;

// Takes the primitive from the definition, but copies a tree's for its second use.
void keep_primitive(const Spec& spec, Definition& definition) {
  const Role role = spec.program ? spec.program->role : Role::blocks;
  const auto* made =
      new Primitive(role == Role::root_output ? root_function(definition.primitive, spec.mode())
                    : role == Role::finish    ? finishing_function(definition.finish.value(), spec.mode())
                                              : block_function(std::move(definition.primitive), spec.mode()));
  if (const Primitive* none = nullptr; !spec.primitive->value.compare_exchange_strong(none, made))
    delete made;
}

// The definition's primitive has no nodes if the program hasn't run.
Spec with_code(Spec spec, BuiltCode built, Definition& definition) {
  spec.built = built;
  spec.primitive = std::make_shared<KeptPrimitive>();
  if (!definition.primitive.nodes.empty()) keep_primitive(spec, definition);
  if (built == nullptr)
    spec.interpreter = std::make_shared<Interpreter>(*primitive_of(spec), spec.big_endian());
  return spec;
}

std::shared_ptr<const Spec> second_function(Spec spec, HashProgram program, Definition& definition,
                                            const BuiltHash* built) {
  program.role = definition.finish ? Role::finish : Role::root_output;
  program.canonical_text += definition.finish ? " (finishing step)" : " (root output)";
  if (definition.finish) spec.rounds = definition.finish->rounds;
  if (!definition.finish) spec.iv.resize(tree::block_size / spec.word_size());
  spec.program = std::make_shared<const HashProgram>(std::move(program));
  return std::make_shared<const Spec>(
      with_code(std::move(spec), built != nullptr ? built->second_code : nullptr, definition));
}

// Takes the definition's primitive.
Spec spec_of(Definition& definition, const BuiltHash* built, std::string_view text,
             std::span<const Setting> overrides, std::string_view catalogue_name, std::string identity) {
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
  HashProgram program = {mode,
                         {},
                         std::string(catalogue_name),
                         std::move(identity),
                         std::string(text),
                         {overrides.begin(), overrides.end()},
                         definition.needed_argument};
  for (const Parameter& parameter : definition.parameters)
    program.parameters.push_back({parameter.key, parameter.value});
  if (mode.kind() == Mode::Kind::blake3_tree)
    program.root_output = second_function(spec, program, definition, built);
  if (definition.finish) spec.finish = second_function(spec, program, definition, built);
  spec.program = std::make_shared<const HashProgram>(std::move(program));
  return with_code(std::move(spec), built != nullptr ? built->code : nullptr, definition);
}

void check_known_answers(const Spec& spec, std::string_view text, std::span<const KnownAnswer> answers) {
  std::vector<uint8_t> computed(spec.digest_size());
  for (const KnownAnswer& answer : answers) {
    if (spec.needs_argument())
      refuse_at(text, answer.offset, "a program that needs an argument has no known answer");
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
  Spec spec =
      spec_of(definition, find_built(definition), text, overrides, "", user_program_identity(definition));
  if (std::ranges::all_of(definition.parameters, &Parameter::is_default))
    check_known_answers(spec, text, definition.known);
  return spec;
}

Spec load_catalogue_program(const Preset& preset, const std::vector<Setting>& overrides) {
  if (const BuiltHash* built = find_built(preset.name); built != nullptr && overrides.empty()) {
    Definition definition = definition_of(*built);
    return spec_of(definition, built, preset.program, preset.values, preset.name, preset.name);
  }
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
  return spec_of(definition, find_built(definition), preset.program, values, preset.name,
                 catalogue_identity(preset, definition));
}

Spec load_family_member(const Preset& preset) {
  Spec spec = family_member(preset.family, preset.word_bits, preset.values);
  Spec plain = spec;
  plain.iv = iv_from(spec, "");
  plain.digest_bits = static_cast<unsigned>(8 * spec.state_size());
  const BuiltHash* built = find_built(canonical_text(plain));
  Definition not_run;
  return with_code(std::move(spec), built != nullptr ? built->code : nullptr, not_run);
}

BoundSpec load_bound(const Spec& plain, std::span<const ArgumentSize> given) {
  if (!plain.program)
    reject("this hash has no use for the argument {}; it takes hmac_key", quote(given.front().name));
  const HashProgram& program = *plain.program;
  Definition definition = define(program.text, program.overrides, Tokens::dropped, given);
  const BuiltHash* const built = find_built(definition);
  const auto [kind, block_words, length_words, first_pad, last_pad, flags] = definition.mode;
  const std::string identity = fmt::format("{} (bound {:.32} {} {} {} {} {})", program.canonical_text,
                                           built != nullptr ? built->digest : primitive_digest(definition),
                                           block_words, length_words, first_pad, last_pad, flags);
  return {spec_of(definition, built, program.text, program.overrides, program.catalogue_name, identity),
          definition.start};
}

std::shared_ptr<const Primitive> primitive_of(const Spec& spec) {
  if (spec.primitive->value == nullptr) {
    Definition definition = spec.program
                                ? define(spec.program->text, spec.program->overrides, Tokens::dropped)
                                : define_catalogue_hash(canonical_text(spec));
    keep_primitive(spec, definition);
  }
  return {spec.primitive, spec.primitive->value.load()};
}

}  // namespace hashjit::spec
