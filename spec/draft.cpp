// The families' standard values, their names in the catalogue, and the rules that derive constants and IVs.
#include "spec/draft.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "spec/message.hpp"
#include "spec/portable.hpp"
#include "spec/roots.hpp"
#include "spec/text.hpp"

namespace hashjit::spec {
namespace {

using Words = std::vector<uint64_t>;

unsigned ripemd_stages(Family family) {
  return family == Family::ripemd128 || family == Family::ripemd256 ? 4 : 5;
}

// MD5, SHA-1 and RIPEMD take the start of one sequence. The wide RIPEMDs add another for the right line.
Words counting_iv(Family family) {
  constexpr std::array<uint64_t, 5> left = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
  constexpr std::array<uint64_t, 5> right = {0x76543210, 0xfedcba98, 0x89abcdef, 0x01234567, 0x3c2d1e0f};
  Words iv(state_words(family));
  const size_t line = iv.size() > left.size() ? iv.size() / 2 : iv.size();
  for (size_t i = 0; i < iv.size(); ++i) iv[i] = i < line ? left[i] : right[i - line];
  return iv;
}

uint64_t ripemd_constant(unsigned stages, size_t index) {
  constexpr std::array<unsigned, 4> primes = {2, 3, 5, 7};
  if (index == 0 || index == 2 * stages - 1) return 0;
  return index < stages ? fixed_point_root(primes[index - 1], 2, 30)
                        : fixed_point_root(primes[index - stages], 3, 30);
}

uint64_t wrapped_constant(const Spec& spec, size_t index) {
  constexpr std::array<unsigned, 4> sha1_squares = {2, 3, 5, 10};
  switch (spec.family) {
    case Family::sha2:
      return prime_cube_root(index % standard_rounds(spec.family, spec.word_bits), spec.word_bits);
    case Family::sha1: return fixed_point_root(sha1_squares[index], 2, 30);
    // A double has 21 bits to spare here, so every maths library gives the same words.
    case Family::md5:
      return static_cast<uint64_t>(std::abs(std::sin(static_cast<double>(index % 64 + 1))) * 0x1p32);
    default: return ripemd_constant(ripemd_stages(spec.family), index);
  }
}

Words primes_iv(unsigned first_prime, unsigned word_bits) {
  Words iv(8);
  for (size_t i = 0; i < iv.size(); ++i) iv[i] = prime_square_root(first_prime - 1 + i, word_bits);
  return iv;
}

// FIPS 180-4 hashes the text "SHA-512/t" from a masked IV. Gueron, Johnson and Walker compress t itself.
Words truncation_iv(IvRule rule, unsigned digest_bits) {
  Spec sha512 = resolve(standard_draft(Family::sha2, 64));
  std::array<uint8_t, 64> state{};
  if (rule == IvRule::fips) {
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

Draft sha224() {
  Draft draft = standard_draft(Family::sha2, 32);
  draft.spec.digest_bits = 224;
  draft.iv = IvRule::list;
  draft.spec.iv = primes_iv(9, 64);
  for (uint64_t& word : draft.spec.iv) word &= 0xffffffff;
  return draft;
}

Draft truncated_sha512(unsigned digest_bits, IvRule iv, unsigned first_prime = 1) {
  Draft draft = standard_draft(Family::sha2, 64);
  draft.spec.digest_bits = digest_bits;
  draft.iv = iv;
  draft.first_prime = first_prime;
  return draft;
}

Draft sha256_90r() {
  Draft draft = standard_draft(Family::sha2, 32);
  draft.spec.rounds = 90;
  draft.constants = ConstantsRule::wrap;
  return draft;
}

// That project's first release has the 64th constant twice, and then goes on with the primes.
Draft sha256_90r_v1() {
  Draft draft = sha256_90r();
  draft.constants = ConstantsRule::list;
  for (size_t t = 0; t < 90; ++t) draft.spec.constants.push_back(prime_cube_root(t < 64 ? t : t - 1, 32));
  return draft;
}

// `suffix` is T or T-gjw.
std::optional<Draft> find_sha512_t(std::string_view suffix) {
  const bool gjw = suffix.ends_with("-gjw");
  const auto bits = from_decimal(suffix.substr(0, suffix.size() - (gjw ? 4 : 0)));
  if (!bits || suffix.starts_with('0') || *bits >= 512 || *bits == 384) return std::nullopt;
  return truncated_sha512(static_cast<unsigned>(*bits), gjw ? IvRule::gjw : IvRule::fips);
}

}  // namespace

bool is_ripemd(Family family) { return family >= Family::ripemd128 && family <= Family::ripemd320; }

unsigned state_words(Family family) {
  switch (family) {
    case Family::md5:
    case Family::ripemd128: return 4;
    case Family::sha1:
    case Family::ripemd160: return 5;
    case Family::ripemd320: return 10;
    default: return 8;
  }
}

unsigned standard_rounds(Family family, unsigned word_bits) {
  if (is_ripemd(family)) return 16 * ripemd_stages(family);
  return family == Family::sha1 || word_bits == 64 ? 80 : 64;
}

size_t constant_count(const Spec& spec) {
  if (is_ripemd(spec.family)) return 2 * size_t{ripemd_stages(spec.family)};
  return spec.family == Family::sha1 ? 4 : spec.end_round();
}

Draft standard_draft(Family family, unsigned word_bits) {
  Draft draft;
  Spec& spec = draft.spec;
  spec.family = family;
  spec.word_bits = word_bits;
  spec.rounds = standard_rounds(family, word_bits);
  spec.digest_bits = state_words(family) * word_bits;
  if (family != Family::sha2) {
    spec.iv = counting_iv(family);
    return draft;
  }
  draft.constants = ConstantsRule::primes;
  draft.iv = IvRule::primes;
  const bool wide = word_bits == 64;
  spec.big_sigma0 = wide ? Sigma{28, 34, 39} : Sigma{2, 13, 22};
  spec.big_sigma1 = wide ? Sigma{14, 18, 41} : Sigma{6, 11, 25};
  spec.small_sigma0 = wide ? Sigma{1, 8, 7} : Sigma{7, 18, 3};
  spec.small_sigma1 = wide ? Sigma{19, 61, 6} : Sigma{17, 19, 10};
  return draft;
}

std::string catalogue_spelling(std::string_view name) {
  using Prefix = std::pair<std::string_view, std::string_view>;
  constexpr std::array<Prefix, 13> prefixes = {{{"sha-", "sha"},
                                                {"shake-", "shake"},
                                                {"turboshake-", "turboshake"},
                                                {"keccak-", "keccak"},
                                                {"blake2b-", "blake2b"},
                                                {"blake2s-", "blake2s"},
                                                {"ascon-hash-", "ascon-hash"},
                                                {"sha2-2", "sha2"},
                                                {"sha2-3", "sha3"},
                                                {"sha2-5", "sha5"},
                                                {"sha512-", "sha512/"},
                                                {"rmd", "ripemd"},
                                                {"ripemd-", "ripemd"}}};
  std::string spelling = lower_case(name);
  std::ranges::replace(spelling, '_', '-');
  for (const auto& [usual, ours] : prefixes) {
    if (spelling.starts_with(usual)) spelling = std::string(ours).append(spelling, usual.size());
  }
  return spelling;
}

std::optional<Draft> find_family_member(std::string_view name) {
  const std::string key = catalogue_spelling(name);
  if (key == "sha224") return sha224();
  if (key == "sha256") return standard_draft(Family::sha2, 32);
  if (key == "sha384") return truncated_sha512(384, IvRule::primes, 9);
  if (key == "sha512") return standard_draft(Family::sha2, 64);
  if (key == "sha512/256-primes") return truncated_sha512(256, IvRule::primes, 17);
  if (key.starts_with("sha512/")) return find_sha512_t(std::string_view(key).substr(7));
  if (key == "sha256-90r") return sha256_90r();
  if (key == "sha256-90r-v1") return sha256_90r_v1();
  for (size_t i = 0; i < family_names.size(); ++i) {
    const auto family = static_cast<Family>(i);
    if (family != Family::sha2 && key == family_names[i]) return standard_draft(family, 32);
  }
  return std::nullopt;
}

std::vector<std::string> family_member_names() {
  return {"sha224",     "sha256",        "sha384",         "sha512",
          "sha512/224", "sha512/256",    "sha512/256-gjw", "sha512/256-primes",
          "sha256-90r", "sha256-90r-v1", "sha1",           "md5",
          "ripemd128",  "ripemd160",     "ripemd256",      "ripemd320"};
}

Spec resolve(Draft draft) {
  Spec& spec = draft.spec;
  spec.constants.resize(constant_count(spec));
  for (size_t i = 0; draft.constants != ConstantsRule::list && i < spec.constants.size(); ++i) {
    spec.constants[i] = draft.constants == ConstantsRule::primes ? prime_cube_root(i, spec.word_bits)
                                                                 : wrapped_constant(spec, i);
  }
  if (draft.iv == IvRule::primes) {
    spec.iv = primes_iv(draft.first_prime, spec.word_bits);
  } else if (draft.iv != IvRule::list) {
    spec.iv = truncation_iv(draft.iv, spec.digest_bits);
  }
  return std::move(spec);
}

}  // namespace hashjit::spec
