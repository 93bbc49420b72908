#include "spec/family.hpp"

#include <charconv>
#include <cmath>

#include "spec/message.hpp"
#include "spec/portable.hpp"
#include "spec/roots.hpp"
#include "spec/source.hpp"
#include "spec/text.hpp"

namespace hashjit::spec {
namespace {

bool has_four_stages(Family family) { return family == Family::ripemd128 || family == Family::ripemd256; }

unsigned state_words(Family family) {
  constexpr std::array<unsigned, family_names.size()> words = {8, 5, 4, 4, 5, 8, 10};
  return words[static_cast<size_t>(family)];
}

Words standard_constants(const Spec& spec) {
  if (spec.family == Family::sha1) return {0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};
  if (has_four_stages(spec.family))
    return {0, 0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0x50a28be6, 0x5c4dd124, 0x6d703ef3, 0};
  if (is_ripemd(spec.family))
    return {0,          0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xa953fd4e,
            0x50a28be6, 0x5c4dd124, 0x6d703ef3, 0x7a6d76e9, 0};
  Words words(spec.end_round());
  // A double has 21 bits to spare in MD5's sines, so every maths library gives the same words.
  for (unsigned t = 0; t < words.size(); ++t) {
    words[t] = spec.family == Family::sha2 ? prime_cube_root(t, spec.word_bits)
                                           : static_cast<uint64_t>(std::abs(std::sin(t % 64 + 1)) * 0x1p32);
  }
  return words;
}

// MD5, SHA-1 and RIPEMD take the start of one sequence. The wide RIPEMDs add another for the right line.
Words standard_iv(const Spec& spec) {
  constexpr std::array<uint64_t, 5> left = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
  constexpr std::array<uint64_t, 5> right = {0x76543210, 0xfedcba98, 0x89abcdef, 0x01234567, 0x3c2d1e0f};
  Words iv(state_words(spec.family));
  const size_t line = iv.size() > left.size() ? iv.size() / 2 : iv.size();
  for (size_t i = 0; i < iv.size(); ++i) {
    const uint64_t counting = i < line ? left[i] : right[i - line];
    iv[i] = spec.family == Family::sha2 ? prime_square_root(i, spec.word_bits) : counting;
  }
  return iv;
}

// FIPS 180-4 hashes the text "SHA-512/t" from a masked IV. Gueron, Johnson and Walker compress t itself.
Words truncation_iv(std::string_view rule, unsigned digest_bits) {
  Spec sha512 = parse("sha512");
  std::array<uint8_t, 64> state{};
  if (rule == "fips") {
    for (uint64_t& word : sha512.iv) word ^= 0xa5a5a5a5a5a5a5a5;
    const std::string text = "SHA-512/" + std::to_string(digest_bits);
    digest(sha512, std::vector<uint8_t>(text.begin(), text.end()), state.data());
  } else {
    const std::array<uint8_t, 128> block = {static_cast<uint8_t>(digest_bits),
                                            static_cast<uint8_t>(digest_bits >> 8)};
    initial_state(sha512, state.data());
    compress(sha512, state.data(), block.data(), 1);
  }
  Words iv(8);
  for (size_t i = 0; i < state.size(); ++i) iv[i / 8] = iv[i / 8] << 8 | state[i];
  return iv;
}

Words hex_words(std::string_view key, std::string_view text, unsigned word_bits) {
  Words words;
  for (const std::string_view item : split(text, ':')) {
    const std::string_view digits = without_0x(item);
    uint64_t word = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), word, 16);
    if (error == std::errc::invalid_argument || end != digits.data() + digits.size()) {
      std::vector<std::string_view> rules;
      if (key == "constants") rules = {"primes", "wrap"};
      if (key == "iv") rules = {"primes-1", "fips", "gjw"};
      reject("{}: {} is not a hex word{}", key, quote(item), did_you_mean(text, rules));
    }
    if (error != std::errc() || word >> (word_bits - 1) > 1)
      reject("{}: {} doesn't fit in {} bits", key, quote(item), word_bits);
    words.push_back(word);
  }
  return words;
}

void require_count(const Spec& spec, std::string_view key, size_t given, size_t needed) {
  if (given != needed)
    reject("{}: {} takes exactly {} words, and the list has {}", key, name_of(spec.family), needed, given);
}

void set_constants(Spec& spec, std::string_view text) {
  const bool is_sha2 = spec.family == Family::sha2;
  if (!is_sha2 && lower_case(text) == "primes") reject("constants: 'primes' is for sha2 only");
  spec.constants = constants_from(spec, text);
  const size_t given = spec.constants.size(), needed = spec.end_round();
  if (!is_sha2 && spec.family != Family::md5)
    return require_count(spec, "constants", given, standard_constants(spec).size());
  if (given < needed && spec.first_round != 0) {
    reject("constants: the list starts at round 0, so round {} needs {} words, and it has {}", needed - 1,
           needed, given);
  }
  if (given < needed) reject("constants: {} rounds need a word each, and the list has {}", needed, given);
  spec.constants.resize(needed);
}

void set_iv(Spec& spec, std::string_view text) {
  if (spec.family != Family::sha2 && lower_case(text).starts_with("primes-"))
    reject("iv: 'primes-N' is for sha2 only");
  spec.iv = iv_from(spec, text);
  require_count(spec, "iv", spec.iv.size(), state_words(spec.family));
}

void set_sigma(Spec& spec, const SigmaKey& key, std::string_view text) {
  Sigma& sigma = spec.*key.field;
  if (spec.family == Family::sha2) sigma = key.standard(spec.word_bits);
  if (text.empty()) return;
  if (spec.family != Family::sha2) reject("{}: is for sha2 only", key.name);
  const auto items = split(text, ':');
  if (items.size() != sigma.size())
    reject("{}: takes three amounts, and the list has {}", key.name, items.size());
  for (size_t i = 0; i < sigma.size(); ++i) sigma[i] = read_number(key.name, items[i], 1, spec.word_bits - 1);
}

}  // namespace

unsigned standard_rounds(Family family, unsigned word_bits) {
  if (family == Family::sha2) return word_bits == 32 ? 64 : 80;
  return family == Family::md5 || has_four_stages(family) ? 64 : 80;
}

Words read_list(std::string_view key, std::string_view text, Words standard, unsigned word_bits,
                unsigned digest_bits) {
  const std::string rule = lower_case(text);
  const size_t count = standard.size();
  if (key == "constants" && rule == "wrap") {
    const size_t period = standard_rounds(Family::sha2, word_bits);
    for (size_t i = period; i < count; ++i) standard[i] = standard[i - period];
  } else if (key == "constants" && rule == "primes" && count <= prime_count) {
    for (size_t i = 0; i < count; ++i) standard[i] = prime_cube_root(i, word_bits);
  } else if (key == "iv" && rule.starts_with("primes-") && count <= prime_count) {
    const size_t first = read_number("iv: primes-N", rule.substr(7), 1, prime_count + 1 - count) - 1;
    for (size_t i = 0; i < count; ++i) standard[i] = prime_square_root(first + i, word_bits);
  } else if (key == "iv" && (rule == "fips" || rule == "gjw")) {
    if (word_bits != 64 || count != 8) reject("iv: '{}' is for sha2 with 64-bit words only", rule);
    if (digest_bits == 0) reject("iv: '{}' needs the key digest_bits, declared before iv", rule);
    return truncation_iv(rule, digest_bits);
  } else {
    return hex_words(key, text, word_bits);
  }
  return standard;
}

std::string list_text(const Words& words, unsigned word_bits) {
  std::string text;
  for (const uint64_t word : words) {
    for (unsigned shift = word_bits; shift != 0; shift -= 4)
      text += "0123456789abcdef"[word >> (shift - 4) & 15];
    text += ':';
  }
  text.pop_back();
  return text;
}

Words constants_from(const Spec& spec, std::string_view text) {
  if (text.empty()) return standard_constants(spec);
  return read_list("constants", text, standard_constants(spec), spec.word_bits, spec.digest_bits);
}

Words iv_from(const Spec& spec, std::string_view text) {
  if (text.empty()) return standard_iv(spec);
  return read_list("iv", text, standard_iv(spec), spec.word_bits, spec.digest_bits);
}

Spec family_member(Family family, unsigned word_bits, std::span<const Setting> values) {
  const auto number = [&](std::string_view key, unsigned standard, unsigned least, unsigned most) {
    const std::string_view text = value_of(values, key);
    return text.empty() ? standard : read_number(key, text, least, most);
  };
  const unsigned rounds = standard_rounds(family, word_bits), most = is_ripemd(family) ? rounds : max_rounds;
  const unsigned state_bits = state_words(family) * word_bits;
  Spec spec;
  spec.family = family;
  spec.word_bits = word_bits;
  spec.rounds = number("rounds", rounds, 1, most);
  spec.first_round = number("first_round", 0, 0, most - 1);
  if (spec.end_round() > most) {
    reject("rounds: {} has no round past {}, so from first_round={} it runs at most {}, not {}",
           name_of(family), most - 1, spec.first_round, most - spec.first_round, spec.rounds);
  }
  spec.feed_forward = number("feed_forward", 1, 0, 1) == 1;
  spec.digest_bits = number("digest_bits", state_bits, 1, state_bits);
  set_constants(spec, value_of(values, "constants"));
  set_iv(spec, value_of(values, "iv"));
  for (const SigmaKey& key : sigma_keys) set_sigma(spec, key, value_of(values, key.name));
  return spec;
}

}  // namespace hashjit::spec
