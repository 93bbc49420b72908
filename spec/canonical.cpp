// The one text of each function. Proofs and saved states hold it, so nothing here may ever change its
// result: a name that joins the catalogue doesn't join `bases`.
#include <fmt/format.h>

#include <tuple>
#include <utility>

#include "spec/draft.hpp"
#include "spec/roots.hpp"
#include "spec/spec.hpp"

namespace hashjit::spec {
namespace {

std::string list_text(const std::vector<uint64_t>& words, unsigned word_bits) {
  std::string text;
  for (const uint64_t word : words) text += fmt::format("{:0{}x}:", word, word_bits / 4);
  text.pop_back();
  return text;
}

std::string constants_text(const Spec& spec) {
  if (spec.family == Family::sha2) {
    if (resolve({.spec = spec, .constants = ConstantsRule::primes}).constants == spec.constants) {
      return "primes";
    }
    if (resolve({.spec = spec, .constants = ConstantsRule::wrap}).constants == spec.constants) return "wrap";
  }
  return list_text(spec.constants, spec.word_bits);
}

std::string iv_text(const Spec& spec) {
  const auto derives = [&](IvRule rule, unsigned first_prime) {
    return resolve({spec, ConstantsRule::list, rule, first_prime}).iv == spec.iv;
  };
  for (unsigned n = 1; spec.family == Family::sha2 && n <= max_first_prime; ++n) {
    if (is_prime_square_root(spec.iv[0], n - 1, spec.word_bits) && derives(IvRule::primes, n)) {
      return fmt::format("primes-{}", n);
    }
  }
  if (spec.word_bits == 64 && derives(IvRule::fips, 1)) return "fips";
  if (spec.word_bits == 64 && derives(IvRule::gjw, 1)) return "gjw";
  return list_text(spec.iv, spec.word_bits);
}

// A special base is used only by a spec that keeps what is special about it. Otherwise any 90-round
// function would be spelled from sha256-90r, and any 224-bit one from sha224.
enum class Keeps : uint8_t { anything, iv, constants, rounds_and_constants };

struct Base {
  std::string name;
  Keeps keeps;
};

std::vector<Base> bases(const Spec& spec) {
  if (spec.family != Family::sha2) {
    return {{std::string(family_names[static_cast<size_t>(spec.family)]), Keeps::anything}};
  }
  if (spec.word_bits == 32) {
    return {{"sha256", Keeps::anything},
            {"sha224", Keeps::iv},
            {"sha256-90r", Keeps::rounds_and_constants},
            {"sha256-90r-v1", Keeps::constants}};
  }
  return {{"sha512", Keeps::anything},
          {"sha384", Keeps::iv},
          {fmt::format("sha512/{}", spec.digest_bits), Keeps::iv},
          {fmt::format("sha512/{}-gjw", spec.digest_bits), Keeps::iv},
          {"sha512/256-primes", Keeps::iv}};
}

// The base and the keys that differ from it, or nothing if the base doesn't suit.
std::optional<std::string> spell(const Spec& spec, const Base& base) {
  std::optional<Draft> draft = find_family_member(base.name);
  if (!draft) return std::nullopt;
  const bool same_rounds = std::exchange(draft->spec.rounds, spec.rounds) == spec.rounds;
  const bool same_size = std::exchange(draft->spec.digest_bits, spec.digest_bits) == spec.digest_bits;
  draft->spec.first_round = spec.first_round;
  if (draft->constants == ConstantsRule::list && draft->spec.constants.size() < spec.end_round()) {
    return std::nullopt;
  }
  const Spec inherited = resolve(std::move(*draft));
  const bool same_constants = inherited.constants == spec.constants;
  const bool same_iv = inherited.iv == spec.iv;
  if ((base.keeps == Keeps::iv && !same_iv) || (base.keeps == Keeps::constants && !same_constants) ||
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
  for (const auto& [key, field] : sigma_keys) {
    const Sigma& sigma = spec.*field;
    if (sigma != inherited.*field) text += fmt::format(",{}={}:{}:{}", key, sigma[0], sigma[1], sigma[2]);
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
    if (text && (shortest.empty() || text->size() < shortest.size())) shortest = std::move(*text);
    if (shortest == base.name) break;
  }
  return shortest;
}

}  // namespace hashjit::spec
