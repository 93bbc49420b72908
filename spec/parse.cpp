// Turns text into a Spec: finds the base or the program, lays each key over it, and refuses whatever doesn't
// fit.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "spec/catalogue.hpp"
#include "spec/family.hpp"
#include "spec/hints.hpp"
#include "spec/keys.hpp"
#include "spec/load.hpp"
#include "spec/source.hpp"
#include "spec/spec.hpp"
#include "spec/text.hpp"

namespace hashjit::spec {
namespace {

constexpr auto key_table = std::to_array<KeyHelp>({
    {"base", "the catalogue hash that the other keys change"},
    {"name", "a label for output, which is no part of the function"},
    {"family", "sha2, sha1, md5 or ripemd128/160/256/320, if there is no base"},
    {"word_bits", "32, or for the family sha2 also 64"},
    {"rounds", "how many rounds run"},
    {"first_round", "the round to start at, counted from 0"},
    {"feed_forward", "0 leaves the old state out of a compression's result"},
    {"constants", "primes, wrap or hex words joined by ':'; families only"},
    {"iv", "hex words joined by ':'; for sha2 also primes-N, fips or gjw"},
    {"digest_bits", "how many bits the digest has"},
    {"big_sigma0", "sha2: three right rotations of a, as in 2:13:22"},
    {"big_sigma1", "sha2: three right rotations of e, as in 6:11:25"},
    {"small_sigma0", "sha2: two rotations and a shift of W[t-15], as in 7:18:3"},
    {"small_sigma1", "sha2: two rotations and a shift of W[t-2], as in 17:19:10"},
});

std::string sorted_letters_and_digits(std::string_view name) {
  std::string kept(name);
  std::erase_if(kept, [](char c) { return std::string_view("-./ ").find(c) != std::string_view::npos; });
  std::ranges::sort(kept);
  return kept;
}

// Hashes' names lie close together: kmac512, sha3-128 and md2 are no slips for kmac256, shake128 or md5. So a
// name is offered only for its own characters, in another order or with other punctuation, and with at most
// one left out.
std::string likely_name(std::string_view spelling, std::span<const std::string_view> names) {
  constexpr size_t shortest_with_a_gap = 4;
  const std::string typed = sorted_letters_and_digits(spelling);
  std::vector<std::string_view> alike;
  for (const std::string_view name : names) {
    const std::string own = sorted_letters_and_digits(name);
    if (std::ranges::includes(own, typed) &&
        own.size() - typed.size() <= (typed.size() < shortest_with_a_gap ? 0 : 1))
      alike.push_back(name);
  }
  return did_you_mean(spelling, alike);
}

Family read_family(std::string_view text) {
  const auto* found = std::ranges::find(family_names, catalogue_spelling(text));
  if (found == family_names.end()) {
    reject("family: {} is not sha2, sha1, md5 or ripemd128/160/256/320{}", quote(text),
           likely_name(catalogue_spelling(text), family_names));
  }
  return static_cast<Family>(found - family_names.begin());
}

unsigned read_word_bits(std::string_view text) {
  if (text != "32" && text != "64") reject("word_bits: {} is not 32 or 64", quote(text));
  return text == "32" ? 32 : 64;
}

// `sha3` and `shake` name no one hash, and the nearest spelling would be that of an unrelated one.
std::string hint_for_name(std::string_view spelling) {
  constexpr size_t shortest_stem = 4;
  const std::vector<std::string> names = catalogue_names();
  std::vector<std::string_view> members;
  for (const std::string& name : names) {
    if (spelling.size() < shortest_stem || !name.starts_with(spelling)) continue;
    if (const auto preset = find_preset(name); preset && preset->family == Family::program)
      members.emplace_back(name);
  }
  if (members.size() > 1) return fmt::format("; choose one of {}", fmt::join(members, ", "));
  return likely_name(spelling, std::vector<std::string_view>(names.begin(), names.end()));
}

Preset read_catalogue_name(std::string_view name) {
  if (auto preset = find_preset(name)) return std::move(*preset);
  const std::string spelling = catalogue_spelling(name);
  if (spelling.starts_with(program_prefix)) reject("base: {} can't be run{}", quote(name), program_hint);
  if (spelling.starts_with("sha512/") && from_decimal(split(spelling, '-')[0].substr(7)) &&
      (spelling.ends_with("-gjw") || spelling.find('-') == std::string::npos)) {
    reject("base: in {}, T is 1 to 511 but not 384, with no leading zero", quote(name));
  }
  std::string hint = hint_for_name(spelling);
  if (spelling.ends_with(".toml") || spelling.ends_with(".hj") ||
      (hint.empty() && name.find('.') != std::string_view::npos))
    hint = file_name_hint;
  reject("base: unknown hash {}{}", quote(name), hint);
}

// A family's standard member is the base of a spec that names none.
std::string_view base_of_family(std::span<const Setting> settings) {
  if (value_of(settings, "family").empty()) reject("a spec needs a base or a family");
  const Family family = read_family(value_of(settings, "family"));
  const std::string_view word_bits = value_of(settings, "word_bits");
  const bool wide = !word_bits.empty() && read_word_bits(word_bits) == 64;
  if (family == Family::sha2) return wide ? "sha512" : "sha256";
  if (wide) reject("word_bits: only sha2 has 64-bit words");
  return name_of(family);
}

// A refusal offers the sigmas only to a family that has them. Programs check their own keys.
void check_family_keys(std::span<const Setting> settings, Family family) {
  for (const Setting& setting : settings) {
    if (std::ranges::count(key_table, setting.key, &KeyHelp::name) != 0) continue;
    std::vector<std::string_view> offered;
    for (const KeyHelp& key : key_table) {
      if (family == Family::sha2 || std::ranges::count(sigma_keys, key.name, &SigmaKey::name) == 0)
        offered.push_back(key.name);
    }
    const std::string guess = did_you_mean(setting.key, offered);
    if (!guess.empty()) reject("unknown key {}{}", quote(setting.key), guess);
    reject("unknown key {}; the keys are {}", quote(setting.key), fmt::join(offered, ", "));
  }
}

Spec build_family_member(Preset preset, const std::vector<Setting>& settings) {
  const std::string_view family = value_of(settings, "family"), word_bits = value_of(settings, "word_bits");
  if (!family.empty() && read_family(family) != preset.family)
    reject("family: the base {} is {}, and that can't change", preset.name, name_of(preset.family));
  if (!word_bits.empty() && read_word_bits(word_bits) != preset.word_bits)
    reject("word_bits: the base {} has {}, and that can't change", preset.name, preset.word_bits);
  check_family_keys(settings, preset.family);
  override_settings(preset.values, settings);
  return load_family_member(preset);
}

// b2sum and OpenSSL put BLAKE2's size in its name, as in BLAKE2b-256. The key `digest_bits` overrides that.
void split_sized_name(std::string& base, std::vector<Setting>& settings) {
  const std::string spelling = catalogue_spelling(base);
  for (const std::string_view name : {"blake2b", "blake2s"}) {
    if (!spelling.starts_with(name) || !from_decimal(spelling.substr(name.size()))) continue;
    base = name;
    if (value_of(settings, "digest_bits").empty())
      settings.push_back({"digest_bits", spelling.substr(name.size())});
  }
}

// RFC 9861 calls the first byte of TurboSHAKE's padding its domain.
void rename_domain(std::vector<Setting>& settings) {
  const std::string domain = take_key(settings, "domain");
  if (domain.empty()) return;
  if (from_decimal_or_hex(domain).value_or(0) - 1 >= 0x7f)
    reject("domain: {} is not from 1 to 127", quote(domain));
  if (!value_of(settings, "first_pad").empty())
    reject("domain: is first_pad by another name, so give one of them");
  settings.push_back({"first_pad", domain});
}

// Programs know only integers, so `true` and `false` become those.
void number_truth_values(std::vector<Setting>& settings) {
  for (auto& [key, value] : settings) {
    if (key != "feed_forward") continue;
    const std::string word = lower_case(value);
    if (word == "true" || word == "false") value.assign(1, word == "true" ? '1' : '0');
  }
}

Spec build_function(Source source) {
  number_truth_values(source.settings);
  if (!source.program.empty()) return load_user_program(source.program, source.settings);
  std::string base = take_key(source.settings, "base");
  if (base.empty()) {
    // The unknown key may be a slip for `base` or `family`.
    if (value_of(source.settings, "family").empty()) check_family_keys(source.settings, Family::sha2);
    base = base_of_family(source.settings);
  }
  split_sized_name(base, source.settings);
  Preset preset = read_catalogue_name(base);
  if (preset.name.starts_with("turboshake")) rename_domain(source.settings);
  if (preset.family == Family::program) return load_catalogue_program(preset, source.settings);
  return build_family_member(std::move(preset), source.settings);
}

std::string read_name(const Spec& spec, std::string_view name) {
  if (lower_case(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._/-") != std::string::npos) {
    reject("name: {} may have only letters, digits and ._/-", quote(name));
  }
  // Stored specs may have a name that joined the catalogue later: md4 for a family's, and these for any.
  constexpr std::array later = {"ascon-cxof128", "cshake128", "cshake256", "kmac128", "kmac256", "siphash"};
  const auto owner = find_preset(name);
  if (owner && std::ranges::count(later, owner->name) == 0 &&
      (spec.program || owner->family != Family::program) && canonical_text(spec) != owner->name)
    reject("name: {} is the catalogue's name for another function", quote(name));
  return std::string(name);
}

Spec build(Source source) {
  check_settings(source.settings);
  const std::string name = take_key(source.settings, "name");
  Spec spec = build_function(std::move(source));
  if (!name.empty()) spec.name = read_name(spec, name);
  return spec;
}

}  // namespace

std::span<const KeyHelp> key_help() { return key_table; }

Spec parse(std::string_view text) { return build(read_source(text)); }

Spec parse(std::string_view text, unsigned rounds) {
  Source source = read_source(text);
  override_settings(source.settings, {{"rounds", std::to_string(rounds)}});
  return build(std::move(source));
}

std::optional<unsigned> rounds_key(const Spec& spec) {
  if (!spec.program) return spec.rounds;
  const auto number = from_decimal(value_of(spec.program->parameters, "rounds"));
  if (!number || *number > std::numeric_limits<unsigned>::max()) return std::nullopt;
  return static_cast<unsigned>(*number);
}

}  // namespace hashjit::spec
