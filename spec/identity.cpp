// The formats of fingerprints and of programs' canonical texts. docs/specs.md states the second.
#include "spec/identity.hpp"

#include <algorithm>
#include <vector>

#include "spec/draft.hpp"
#include "spec/message.hpp"
#include "spec/text.hpp"

namespace hashjit::spec {
namespace {

Sha256 sha256_of_text(std::string_view text) {
  return sha256_of({reinterpret_cast<const uint8_t*>(text.data()), text.size()});
}

}  // namespace

Sha256 sha256_of(std::span<const uint8_t> bytes) {
  Sha256 result;
  digest(resolve(standard_draft(Family::sha2, 32)), bytes, result.data());
  return result;
}

// A family's values start with a small number and a program's text with a letter, so the two never meet.
Sha256 fingerprint(const Spec& spec) {
  if (spec.program) return sha256_of_text(spec.program->canonical_text);
  std::vector<uint8_t> values;
  const auto append = [&](uint64_t number) {
    for (unsigned shift = 0; shift < 64; shift += 8) values.push_back(static_cast<uint8_t>(number >> shift));
  };
  for (const unsigned number :
       {static_cast<unsigned>(spec.family), spec.word_bits, spec.rounds, spec.digest_bits})
    append(number);
  for (const SigmaKey& key : sigma_keys) std::ranges::for_each(spec.*key.field, append);
  std::ranges::for_each(spec.iv, append);
  std::ranges::for_each(spec.constants, append);
  // The first three numbers fix the length so far. So no spec that starts and ends as usual has these bytes.
  if (spec.first_round != 0 || !spec.feed_forward) {
    append(spec.first_round);
    append(spec.feed_forward ? 1 : 0);
  }
  return sha256_of(values);
}

// No token has a zero byte, so the parameters can't be mistaken for any.
std::string user_program_identity(const Definition& definition) {
  std::string hashed = definition.tokens;
  for (const Parameter& parameter : definition.parameters)
    hashed += '\0' + parameter.key + '=' + parameter.value;
  return std::string(program_prefix) + to_hex(sha256_of_text(hashed));
}

std::string catalogue_identity(std::string_view name, const Definition& definition) {
  // These come first, in the order that the families have them.
  constexpr std::array<std::string_view, 5> leading = {"rounds", "first_round", "feed_forward", "iv",
                                                       "digest_bits"};
  std::vector<Parameter> parameters = definition.parameters;
  std::ranges::stable_sort(parameters, {},
                           [&](const Parameter& each) { return std::ranges::find(leading, each.key); });
  std::string text(name);
  for (const Parameter& parameter : parameters) {
    if (!parameter.is_default) text += ',' + parameter.key + '=' + parameter.value;
  }
  return text;
}

}  // namespace hashjit::spec
