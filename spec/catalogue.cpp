#include "spec/catalogue.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "spec/family.hpp"
#include "spec/language/language.hpp"
#include "spec/message.hpp"
#include "spec/roots.hpp"
#include "spec/source.hpp"
#include "spec/text.hpp"

namespace hashjit::spec {
namespace {

struct EmbeddedFile {
  std::string_view name, text;
};
constexpr auto embedded_files = std::to_array<EmbeddedFile>({
#include <catalogue_files.inc>
});

struct PresetRow {
  std::string_view name;
  Family family;
  std::string_view file, values;
};

// Outside the families, a value must have its canonical spelling, since canonical texts compare it as text.
constexpr auto preset_table = std::to_array<PresetRow>({
    {"sha224", Family::sha2, "sha256",
     "digest_bits=224,iv=c1059ed8:367cd507:3070dd17:f70e5939:ffc00b31:68581511:64f98fa7:befa4fa4"},
    {"sha256", Family::sha2, "sha256", ""},
    {"sha384", Family::sha2, "sha512", "digest_bits=384,iv=primes-9"},
    {"sha512", Family::sha2, "sha512", ""},
    {"sha512/224", Family::sha2, "sha512", "digest_bits=224,iv=fips"},
    {"sha512/256", Family::sha2, "sha512", "digest_bits=256,iv=fips"},
    {"sha512/256-gjw", Family::sha2, "sha512", "digest_bits=256,iv=gjw"},
    {"sha512/256-primes", Family::sha2, "sha512", "digest_bits=256,iv=primes-17"},
    {"sha256-90r", Family::sha2, "sha256", "rounds=90,constants=wrap"},
    {"sha256-90r-v1", Family::sha2, "sha256", "rounds=90"},  // `find_preset` adds the constants.
    {"sha1", Family::sha1, "sha1", ""},
    {"md5", Family::md5, "md5", ""},
    {"ripemd128", Family::ripemd128, "ripemd", "stages=4"},
    {"ripemd160", Family::ripemd160, "ripemd", ""},
    {"ripemd256", Family::ripemd256, "ripemd", "stages=4,wide=1"},
    {"ripemd320", Family::ripemd320, "ripemd", "wide=1"},
    {"ascon-cxof128", Family::program, "ascon-cxof128", "algorithm=0000080000cc0004"},
    {"ascon-hash256", Family::program, "ascon-hash256", ""},
    {"ascon-xof128", Family::program, "ascon-hash256", "algorithm=0000080000cc0003"},
    {"blake2b", Family::program, "blake2s", "word_bits=64"},
    {"blake2s", Family::program, "blake2s", ""},
    {"blake3", Family::program, "blake3", ""},
    {"cshake128", Family::program, "cshake", "rate_words=21,first_pad=31"},
    {"cshake256", Family::program, "cshake", "first_pad=31,digest_bits=512"},
    {"keccak256", Family::program, "sha3-256", "first_pad=1"},
    {"keccak512", Family::program, "sha3-256", "rate_words=9,first_pad=1,digest_bits=512"},
    {"kmac128", Family::program, "cshake", "rate_words=21,mac=1"},
    {"kmac256", Family::program, "cshake", "digest_bits=512,mac=1"},
    {"md4", Family::program, "md4", ""},
    {"sha0", Family::program, "sha0", ""},
    {"sha3-224", Family::program, "sha3-256", "rate_words=18,digest_bits=224"},
    {"sha3-256", Family::program, "sha3-256", ""},
    {"sha3-384", Family::program, "sha3-256", "rate_words=13,digest_bits=384"},
    {"sha3-512", Family::program, "sha3-256", "rate_words=9,digest_bits=512"},
    {"shake128", Family::program, "sha3-256", "rate_words=21,first_pad=31"},
    {"shake256", Family::program, "sha3-256", "first_pad=31,digest_bits=512"},
    {"siphash", Family::program, "siphash", ""},
    {"sm3", Family::program, "sm3", ""},
    {"turboshake128", Family::program, "sha3-256", "rate_words=21,first_pad=31,rounds=12"},
    {"turboshake256", Family::program, "sha3-256", "first_pad=31,rounds=12,digest_bits=512"},
});

Preset preset_of(const PresetRow& row) {
  return {std::string(row.name), row.family, row.file == "sha512" ? 64U : 32U,
          std::ranges::find(embedded_files, row.file, &EmbeddedFile::name)->text, read_settings(row.values)};
}

// The first release of SHA256-90R has the 64th constant twice, and then goes on with the primes.
std::string constants_of_90r_v1() {
  Words words(90);
  for (size_t t = 0; t < words.size(); ++t) words[t] = prime_cube_root(t < 64 ? t : t - 1, 32);
  return list_text(words, 32);
}

// `name` is sha512/T or sha512/T-gjw.
std::optional<Preset> find_sha512_t(std::string_view name) {
  const bool gjw = name.ends_with("-gjw");
  const std::string_view digits = name.substr(7, name.size() - (gjw ? 11 : 7));
  const auto bits = from_decimal(digits);
  if (!bits || digits.starts_with('0') || *bits >= 512 || *bits == 384) return std::nullopt;
  const std::string values = fmt::format("digest_bits={},iv={}", digits, gjw ? "gjw" : "fips");
  return preset_of({name, Family::sha2, "sha512", values});
}

// A canonical text names a preset, and then gives the values that differ from the preset's.
Source source_of(std::string_view canonical) {
  if (canonical.starts_with(program_prefix)) reject("this spec is a program already");
  std::vector<Setting> keys = read_source(canonical).settings;
  std::optional<Preset> preset = find_preset(take_key(keys, "base"));
  if (!preset) throw std::logic_error("a canonical text names no preset");
  override_settings(preset->values, keys);
  return {preset->program, std::move(preset->values)};
}

// Spells a parameter's value as a program does.
std::string literal_of(const Parameter& parameter, unsigned word_bits) {
  const std::vector<std::string_view> items = split(parameter.value, ':');
  if (parameter.key != "iv" && parameter.key != "constants" && parameter.key != "algorithm")
    return items.size() == 1 ? parameter.value : fmt::format("[{}]", fmt::join(items, ", "));
  const size_t words_per_line = 256 / word_bits;
  std::string list = fmt::format("[0x{}", items[0]);
  for (size_t i = 1; i < items.size(); ++i)
    list += fmt::format(",{}0x{}", i % words_per_line == 0 ? "\n    " : " ", items[i]);
  return list + ']';
}

// The catalogue's programs spell each call as `param("KEY", DEFAULT`.
void replace_default(std::string& text, std::string_view key, std::string_view literal) {
  const std::string call = fmt::format("param(\"{}\", ", key);
  const size_t start = text.find(call) + call.size();
  size_t end = start;
  for (int depth = 0; depth != 0 || (text.at(end) != ',' && text[end] != ')'); ++end) {
    if (text.at(end) == '(' || text[end] == '[') ++depth;
    if (text[end] == ')' || text[end] == ']') --depth;
  }
  text.replace(start, end - start, literal);
}

}  // namespace

std::string catalogue_spelling(std::string_view name) {
  using Prefix = std::pair<std::string_view, std::string_view>;
  constexpr std::array<Prefix, 15> prefixes = {{{"sha-", "sha"},
                                                {"cshake-", "cshake"},
                                                {"kmac-", "kmac"},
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

std::optional<Preset> find_preset(std::string_view name) {
  const bool as_listed = std::ranges::find(preset_table, name, &PresetRow::name) != preset_table.end();
  const std::string spelling = as_listed ? std::string(name) : catalogue_spelling(name);
  const auto* row = std::ranges::find(preset_table, spelling, &PresetRow::name);
  if (row == preset_table.end())
    return spelling.starts_with("sha512/") ? find_sha512_t(spelling) : std::nullopt;
  Preset preset = preset_of(*row);
  if (row->name == "sha256-90r-v1") preset.values.push_back({"constants", constants_of_90r_v1()});
  return preset;
}

std::vector<std::string> catalogue_names() {
  std::vector<std::string> names;
  for (const PresetRow& row : preset_table) names.emplace_back(row.name);
  return names;
}

std::string catalogue_program(const Spec& spec) {
  const auto [program, values] = source_of(canonical_text(spec));
  const Definition definition = define(program, values, Tokens::dropped);
  // A fixed list for `wrap` would end where the listed rounds do.
  const std::string wrapped = fmt::format("(root_fractions(3, {0}) * (end // {0} + 1))[:end]",
                                          standard_rounds(Family::sha2, spec.word_bits));
  std::string text(program);
  for (const Parameter& parameter : definition.parameters) {
    const std::string_view value = value_of(values, parameter.key);
    if (value.empty()) continue;
    replace_default(text, parameter.key, value == "wrap" ? wrapped : literal_of(parameter, spec.word_bits));
  }
  std::vector<uint8_t> own(spec.digest_size());
  for (const KnownAnswer& answer : definition.known) {
    digest(spec, answer.message, own.data());
    const std::string written = to_hex(answer.digest);
    const size_t at = text.find(written), line = text.rfind('\n', at);
    spec.needs_argument() ? text.erase(line, text.find('\n', at) - line)
                          : text.replace(at, written.size(), to_hex(own));
  }
  return text;
}

Definition define_catalogue_hash(std::string_view canonical) {
  const auto [program, values] = source_of(canonical);
  return define(program, values, Tokens::dropped);
}

}  // namespace hashjit::spec
