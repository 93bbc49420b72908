// A family's keys have their values in the fields of a Spec, from which its stored names are made. So another
// IV or digest size doesn't run its program.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "spec/spec.hpp"

namespace hashjit::spec {

using Words = std::vector<uint64_t>;

// In the order of Family.
inline constexpr std::array<std::string_view, 7> family_names = {
    "sha2", "sha1", "md5", "ripemd128", "ripemd160", "ripemd256", "ripemd320"};
inline std::string_view name_of(Family family) { return family_names[static_cast<size_t>(family)]; }

struct SigmaKey {
  std::string_view name;
  Sigma Spec::* field;
  Sigma narrow, wide;  // SHA-256's amounts, and SHA-512's

  [[nodiscard]] Sigma standard(unsigned word_bits) const { return word_bits == 32 ? narrow : wide; }
};
inline constexpr std::array<SigmaKey, 4> sigma_keys = {
    {{"big_sigma0", &Spec::big_sigma0, {2, 13, 22}, {28, 34, 39}},
     {"big_sigma1", &Spec::big_sigma1, {6, 11, 25}, {14, 18, 41}},
     {"small_sigma0", &Spec::small_sigma0, {7, 18, 3}, {1, 8, 7}},
     {"small_sigma1", &Spec::small_sigma1, {17, 19, 10}, {19, 61, 6}}}};

inline bool is_ripemd(Family family) { return family >= Family::ripemd128 && family <= Family::ripemd320; }
unsigned standard_rounds(Family family, unsigned word_bits);

// Reads a list for a family or for a program: hex words joined by ':', however many. The keys `constants` and
// `iv` also take a rule, which gives as many words as `standard` has. `digest_bits` is 0 where it isn't
// known.
Words read_list(std::string_view key, std::string_view text, Words standard, unsigned word_bits,
                unsigned digest_bits);

// A list's one spelling, which stored texts hold.
std::string list_text(const Words& words, unsigned word_bits);

// The words that `text` gives the key, with the spec's rounds and digest size. No text gives the standard's.
Words constants_from(const Spec& spec, std::string_view text);
Words iv_from(const Spec& spec, std::string_view text);

// Reads the families' keys from `values`, and no others. The result has no code yet. Throws
// std::invalid_argument.
Spec family_member(Family family, unsigned word_bits, std::span<const Setting> values);

}  // namespace hashjit::spec
