// Seeded specs that reach every family, key and kind of value.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "spec/spec.hpp"
#include "tests/support/bytes.hpp"

namespace hashjit::test {

struct SpecChoices {
  std::string_view base = {};  // a catalogue name; empty for any
  unsigned max_rounds = 140;   // past two wraps of SHA-256's and MD5's tables
  bool sigmas = true;          // false keeps to rounds that the SHA instructions can run
};

inline std::string random_words(Random& random, size_t count, size_t word_size) {
  std::string text;
  for (size_t i = 0; i < count; ++i) {
    Bytes word = random.bytes(word_size);
    // Words that an optimiser folds away, or an encoder shortens.
    if (random.one_in(8))
      std::fill(word.begin(), word.end() - random.between(0, 1), random.one_in(2) ? 0 : 255);
    text += to_hex(word) + (i + 1 < count ? ":" : "");
  }
  return text;
}

inline std::string random_constants(Random& random, const spec::Spec& base, unsigned rounds) {
  const bool sha2 = base.family == spec::Family::sha2;
  if (random.one_in(3)) return sha2 && random.one_in(2) ? "primes" : "wrap";
  const bool one_a_round = sha2 || base.family == spec::Family::md5;
  const size_t count = one_a_round ? rounds + random.between(0, 2) : base.constants.size();
  return random_words(random, count, base.word_size());
}

inline std::string random_iv(Random& random, const spec::Spec& base) {
  if (base.family != spec::Family::sha2 || random.one_in(2)) {
    return random_words(random, base.iv.size(), base.word_size());
  }
  if (base.word_bits == 64 && random.one_in(2)) return random.one_in(2) ? "fips" : "gjw";
  return "primes-" + std::to_string(random.between(1, 1024));
}

// Valid inline text.
inline std::string random_spec(Random& random, const SpecChoices& choices = {}) {
  constexpr std::array<std::string_view, 16> bases = {
      "sha256", "sha256", "sha224", "sha256-90r", "sha512",    "sha384",    "sha512/224", "sha512/256-gjw",
      "sha1",   "sha1",   "md5",    "md5",        "ripemd128", "ripemd160", "ripemd256",  "ripemd320"};
  std::string text(choices.base.empty() ? bases[random.next() % bases.size()] : choices.base);
  const spec::Spec base = spec::parse(text);

  unsigned rounds = base.rounds;
  const bool ripemd = text.starts_with("ripemd");
  if (rounds > choices.max_rounds || !random.one_in(4)) {
    rounds = random.between(1, ripemd ? std::min(rounds, choices.max_rounds) : choices.max_rounds);
    text += ",rounds=" + std::to_string(rounds);
  }
  unsigned first_round = 0;
  if (random.one_in(4)) {
    first_round = random.between(0, ripemd ? base.rounds - rounds : base.rounds - 1);
    // One SHA-1 instruction runs four rounds of one stage.
    if (!choices.sigmas && base.family == spec::Family::sha1) first_round -= first_round % 4;
    text += ",first_round=" + std::to_string(first_round);
  }
  if (random.one_in(5)) text += ",feed_forward=0";
  if (random.one_in(2)) text += ",constants=" + random_constants(random, base, first_round + rounds);
  if (random.one_in(2)) text += ",iv=" + random_iv(random, base);
  if (random.one_in(3)) {
    text += ",digest_bits=" + std::to_string(random.between(1, static_cast<unsigned>(8 * base.state_size())));
  }
  if (base.family != spec::Family::sha2 || !choices.sigmas || !random.one_in(3)) return text;
  for (const char* key : {",big_sigma0", ",big_sigma1", ",small_sigma0", ",small_sigma1"}) {
    if (random.one_in(2)) continue;
    text += key;
    for (const char* joint : {"=", ":", ":"})
      text += joint + std::to_string(random.between(1, base.word_bits - 1));
  }
  return text;
}

}  // namespace hashjit::test
