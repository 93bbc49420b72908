// The formats of fingerprints and canonical texts. docs/specs.md states the second.
#include "spec/identity.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>
#include <vector>

#include "spec/family.hpp"
#include "spec/message.hpp"
#include "spec/roots.hpp"
#include "spec/source.hpp"
#include "spec/text.hpp"

namespace hashjit::spec {
namespace {

Sha256 sha256_of_text(std::string_view text) {
  return sha256_of({reinterpret_cast<const uint8_t*>(text.data()), text.size()});
}

std::string constants_text(const Spec& spec) {
  for (const char* rule : {"primes", "wrap"}) {
    if (spec.family == Family::sha2 && constants_from(spec, rule) == spec.constants) return rule;
  }
  return list_text(spec.constants, spec.word_bits);
}

std::string iv_text(const Spec& spec) {
  const auto first =
      spec.family == Family::sha2 ? find_prime_square_root(spec.iv[0], spec.word_bits) : std::nullopt;
  if (first && *first + spec.iv.size() <= prime_count) {
    if (std::string rule = fmt::format("primes-{}", *first + 1); iv_from(spec, rule) == spec.iv) return rule;
  }
  for (const char* rule : {"fips", "gjw"}) {
    if (spec.word_bits == 64 && iv_from(spec, rule) == spec.iv) return rule;
  }
  return list_text(spec.iv, spec.word_bits);
}

// A special base is used only by a spec that keeps what is special about it. Otherwise any 90-round
// function would be spelled from sha256-90r, and any 224-bit one from sha224.
enum class Keeps : uint8_t { anything, iv, constants, rounds_and_constants };

struct Base {
  std::string name;
  Keeps keeps;
};

// Never add to `bases`: a new one would change the text in stored proofs.
std::vector<Base> bases(const Spec& spec) {
  if (spec.family != Family::sha2) return {{std::string(name_of(spec.family)), Keeps::anything}};
  std::vector<Base> all;
  // Every compile asks for its text, so a base that can't win isn't tried.
  if (spec.iv[0] != prime_square_root(0, spec.word_bits)) {
    if (spec.word_bits == 32) {
      all.push_back({"sha224", Keeps::iv});
    } else {
      const std::string cut = fmt::format("sha512/{}", spec.digest_bits);
      all.insert(all.end(), {{"sha384", Keeps::iv},
                             {cut, Keeps::iv},
                             {cut + "-gjw", Keeps::iv},
                             {"sha512/256-primes", Keeps::iv}});
    }
  }
  if (spec.word_bits == 32 && spec.end_round() > 64)
    all.insert(all.end(), {{"sha256-90r", Keeps::rounds_and_constants}, {"sha256-90r-v1", Keeps::constants}});
  all.push_back({spec.word_bits == 32 ? "sha256" : "sha512", Keeps::anything});
  return all;
}

// The base and the keys that differ from it, or nothing if the base doesn't suit.
std::optional<std::string> spell(const Spec& spec, const Base& base) {
  const std::optional<Preset> preset = find_preset(base.name);
  if (!preset) return std::nullopt;
  const auto inherited = [&](std::string_view key) { return value_of(preset->values, key); };
  const bool same_iv = iv_from(spec, inherited("iv")) == spec.iv;
  if (base.keeps == Keeps::iv && !same_iv) return std::nullopt;
  const Words constants = constants_from(spec, inherited("constants"));
  const bool same_constants = std::ranges::mismatch(spec.constants, constants).in1 == spec.constants.end();
  const bool same_rounds =
      from_decimal(inherited("rounds")).value_or(standard_rounds(spec.family, spec.word_bits)) == spec.rounds;
  const bool same_size =
      from_decimal(inherited("digest_bits")).value_or(8 * spec.state_size()) == spec.digest_bits;
  if ((base.keeps == Keeps::constants && !same_constants) ||
      (base.keeps == Keeps::rounds_and_constants && !(same_rounds && same_constants))) {
    return std::nullopt;
  }

  std::string text = base.name;
  if (!same_rounds) text += fmt::format(",rounds={}", spec.rounds);
  if (spec.first_round != 0) text += fmt::format(",first_round={}", spec.first_round);
  if (!spec.feed_forward) text += ",feed_forward=0";
  if (!same_constants) text += fmt::format(",constants={}", constants_text(spec));
  if (!same_iv) text += fmt::format(",iv={}", iv_text(spec));
  if (!same_size) text += fmt::format(",digest_bits={}", spec.digest_bits);
  for (const SigmaKey& key : sigma_keys) {
    if (spec.family == Family::sha2 && spec.*key.field != key.standard(spec.word_bits))
      text += fmt::format(",{}={}", key.name, fmt::join(spec.*key.field, ":"));
  }
  return text;
}

}  // namespace

bool same_function(const Spec& a, const Spec& b) {
  return a.digest_bits == b.digest_bits && a.iv == b.iv && same_primitive(a, b);
}

bool same_primitive(const Spec& a, const Spec& b) {
  if (a.program && b.program) return a.program->canonical_text == b.program->canonical_text;
  const auto values = [](const Spec& s) {
    return std::tie(s.family, s.word_bits, s.rounds, s.first_round, s.feed_forward, s.constants, s.big_sigma0,
                    s.big_sigma1, s.small_sigma0, s.small_sigma1);
  };
  return values(a) == values(b);
}

std::string canonical_text(const Spec& spec) {
  if (spec.program) return spec.program->canonical_text;
  std::string shortest;
  for (const Base& base : bases(spec)) {
    std::optional<std::string> text = spell(spec, base);
    const size_t wins_ties = base.keeps == Keeps::anything ? 1 : 0;
    if (text && (shortest.empty() || text->size() < shortest.size() + wins_ties)) shortest = std::move(*text);
    if (shortest == base.name) break;
  }
  return shortest;
}

Sha256 sha256_of(std::span<const uint8_t> bytes) {
  Sha256 result;
  digest(parse("sha256"), bytes, result.data());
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

std::string catalogue_identity(const Preset& preset, const Definition& definition) {
  // The families' keys come first, in the families' order.
  constexpr std::array<std::string_view, 5> leading = {"rounds", "first_round", "feed_forward", "iv",
                                                       "digest_bits"};
  std::vector<Parameter> parameters = definition.parameters;
  std::ranges::sort(parameters, {}, [&](const Parameter& each) {
    return std::pair(std::ranges::find(leading, each.key), std::string_view(each.key));
  });
  std::string text = preset.name;
  for (const Parameter& parameter : parameters) {
    const std::string_view inherited = value_of(preset.values, parameter.key);
    if (inherited.empty() ? !parameter.is_default : parameter.value != inherited)
      text += ',' + parameter.key + '=' + parameter.value;
  }
  return text;
}

}  // namespace hashjit::spec
