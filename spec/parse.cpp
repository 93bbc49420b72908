// Turns text into a Spec: finds the base or the program, lays each key over it, and refuses whatever doesn't
// fit.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <set>
#include <stdexcept>
#include <utility>

#include "spec/catalogue.hpp"
#include "spec/draft.hpp"
#include "spec/hints.hpp"
#include "spec/keys.hpp"
#include "spec/load.hpp"
#include "spec/settings.hpp"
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

template <typename... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) {
  throw std::invalid_argument(fmt::format(message, std::forward<Args>(args)...));
}

// Each key is given once and with a value.
void check_settings(const Source& source) {
  std::set<std::string_view> given;
  for (const auto& [key, value] : source.settings) {
    if (value.empty()) refuse("{}: has no value", printable(key, 72));
    if (!given.insert(key).second) refuse("{}: is given twice", printable(key, 72));
  }
}

struct Keys {
  std::span<const Setting> settings;

  // Empty where the key isn't given.
  std::string_view operator[](std::string_view key) const {
    const auto found = std::ranges::find(settings, key, &Setting::key);
    return found == settings.end() ? std::string_view() : found->value;
  }
};

unsigned read_number(std::string_view key, std::string_view text, unsigned most, unsigned least = 1) {
  const auto number = from_decimal_or_hex(text);
  if (!number || *number < least || *number > most) {
    refuse("{}: {} is not a number from {} to {}", key, quote(text), least, most);
  }
  return static_cast<unsigned>(*number);
}

// `rules` are the words that the key takes in place of a list.
std::vector<uint64_t> read_words(std::string_view key, std::string_view text, unsigned word_bits,
                                 std::span<const std::string_view> rules) {
  std::vector<uint64_t> words;
  for (const std::string_view item : split(text, ':')) {
    const std::string_view digits = without_0x(item);
    uint64_t word = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), word, 16);
    if (error == std::errc::invalid_argument || end != digits.data() + digits.size()) {
      refuse("{}: {} is not a hex word{}", key, quote(item), did_you_mean(text, rules));
    }
    if (error != std::errc() || word >> (word_bits - 1) > 1) {
      refuse("{}: {} doesn't fit in {} bits", key, quote(item), word_bits);
    }
    words.push_back(word);
  }
  return words;
}

std::string sorted_letters_and_digits(std::string_view name) {
  std::string kept(name);
  std::erase_if(kept, [](char c) { return std::string_view("-./ ").find(c) != std::string_view::npos; });
  std::ranges::sort(kept);
  return kept;
}

// Hashes' names lie close together: cshake128, sha3-128 and md2 are no slips for shake128 or md5. So a name
// is offered only for its own characters, in another order or with other punctuation, and with at most one
// left out.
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

std::string_view family_name(const Spec& spec) { return family_names[static_cast<size_t>(spec.family)]; }

Family read_family(std::string_view text) {
  const auto* found = std::ranges::find(family_names, catalogue_spelling(text));
  if (found == family_names.end()) {
    refuse("family: {} is not sha2, sha1, md5 or ripemd128/160/256/320{}", quote(text),
           likely_name(catalogue_spelling(text), family_names));
  }
  return static_cast<Family>(found - family_names.begin());
}

unsigned read_word_bits(std::string_view text) {
  if (text != "32" && text != "64") refuse("word_bits: {} is not 32 or 64", quote(text));
  return text == "32" ? 32 : 64;
}

// `sha3` and `shake` name no one hash, and the nearest spelling would be that of an unrelated one.
std::string hint_for_name(std::string_view spelling) {
  constexpr size_t shortest_stem = 4;
  const std::vector<std::string> names = catalogue_names();
  std::vector<std::string_view> members;
  for (const std::string& name : names) {
    if (spelling.size() >= shortest_stem && name.starts_with(spelling) && find_catalogue_program(name))
      members.emplace_back(name);
  }
  if (members.size() > 1) return fmt::format("; choose one of {}", fmt::join(members, ", "));
  return likely_name(spelling, std::vector<std::string_view>(names.begin(), names.end()));
}

Draft read_catalogue_name(std::string_view name) {
  if (auto draft = find_family_member(name)) return std::move(*draft);
  const std::string spelling = catalogue_spelling(name);
  if (spelling.starts_with(program_prefix)) refuse("base: {} can't be run{}", quote(name), program_hint);
  if (spelling.starts_with("sha512/") && from_decimal(split(spelling, '-')[0].substr(7)) &&
      (spelling.ends_with("-gjw") || spelling.find('-') == std::string::npos)) {
    refuse("base: in {}, T is 1 to 511 but not 384, with no leading zero", quote(name));
  }
  std::string hint = hint_for_name(spelling);
  if (spelling.ends_with(".toml") || spelling.ends_with(".hj") ||
      (hint.empty() && name.find('.') != std::string_view::npos))
    hint = file_name_hint;
  refuse("base: unknown hash {}{}", quote(name), hint);
}

Draft read_base(const Keys& keys) {
  const std::string_view base = keys["base"];
  const std::string_view family = keys["family"];
  const std::string_view word_bits = keys["word_bits"];
  if (base.empty()) {
    if (family.empty()) refuse("a spec needs a base or a family");
    const unsigned bits = word_bits.empty() ? 32 : read_word_bits(word_bits);
    if (bits == 64 && read_family(family) != Family::sha2) refuse("word_bits: only sha2 has 64-bit words");
    return standard_draft(read_family(family), bits);
  }
  Draft draft = read_catalogue_name(base);
  if (!family.empty() && read_family(family) != draft.spec.family) {
    refuse("family: the base {} is {}, and that can't change", base, family_name(draft.spec));
  }
  if (!word_bits.empty() && read_word_bits(word_bits) != draft.spec.word_bits) {
    refuse("word_bits: the base {} has {}, and that can't change", base, draft.spec.word_bits);
  }
  return draft;
}

void set_constants(Draft& draft, std::string_view text) {
  constexpr std::array<std::string_view, 2> rules = {"primes", "wrap"};
  const std::string rule = lower_case(text);
  if (rule == "primes") {
    if (draft.spec.family != Family::sha2) refuse("constants: 'primes' is for sha2 only");
    draft.constants = ConstantsRule::primes;
  } else if (rule == "wrap") {
    draft.constants = ConstantsRule::wrap;
  } else {
    draft.constants = ConstantsRule::list;
    draft.spec.constants = read_words("constants", text, draft.spec.word_bits, rules);
  }
}

// The list may be the base's, made too short by `rounds`.
void check_constant_list(const Spec& spec) {
  const size_t given = spec.constants.size();
  const size_t needed = constant_count(spec);
  if (spec.family == Family::sha2 || spec.family == Family::md5) {
    if (given < needed && spec.first_round != 0) {
      refuse("constants: the list starts at round 0, so round {} needs {} words, and it has {}", needed - 1,
             needed, given);
    }
    if (given < needed) refuse("constants: {} rounds need a word each, and the list has {}", needed, given);
  } else if (given != needed) {
    refuse("constants: {} takes exactly {} words, and the list has {}", family_name(spec), needed, given);
  }
}

void set_iv(Draft& draft, std::string_view text) {
  constexpr std::array<std::string_view, 3> rules = {"primes-1", "fips", "gjw"};
  Spec& spec = draft.spec;
  const std::string rule = lower_case(text);
  if (rule.starts_with("primes-")) {
    if (spec.family != Family::sha2) refuse("iv: 'primes-N' is for sha2 only");
    draft.iv = IvRule::primes;
    draft.first_prime = read_number("iv: primes-N", std::string_view(rule).substr(7), max_first_prime);
  } else if (rule == "fips" || rule == "gjw") {
    if (spec.word_bits != 64) refuse("iv: '{}' is for sha2 with 64-bit words only", rule);
    draft.iv = rule == "fips" ? IvRule::fips : IvRule::gjw;
  } else {
    draft.iv = IvRule::list;
    spec.iv = read_words("iv", text, spec.word_bits, rules);
    if (spec.iv.size() != state_words(spec.family)) {
      refuse("iv: {} takes exactly {} words, and the list has {}", family_name(spec),
             state_words(spec.family), spec.iv.size());
    }
  }
}

Sigma read_sigma(const Spec& spec, std::string_view key, std::string_view text) {
  if (spec.family != Family::sha2) refuse("{}: is for sha2 only", key);
  const auto items = split(text, ':');
  Sigma sigma{};
  if (items.size() != sigma.size()) refuse("{}: takes three amounts, and the list has {}", key, items.size());
  for (size_t i = 0; i < sigma.size(); ++i) sigma[i] = read_number(key, items[i], spec.word_bits - 1);
  return sigma;
}

std::string read_name(const Spec& spec, std::string_view name) {
  if (lower_case(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._/-") != std::string::npos) {
    refuse("name: {} may have only letters, digits and ._/-", quote(name));
  }
  const auto owner = find_family_member(name);
  // A family's spec could be called md4 before the catalogue had one, and such a spec stays valid.
  const auto program = spec.program ? find_catalogue_program(name) : std::nullopt;
  if ((owner && !same_function(resolve(*owner), spec)) ||
      (program && canonical_text(spec) != program->name)) {
    refuse("name: {} is the catalogue's name for another function", quote(name));
  }
  return std::string(name);
}

void set_rounds(Spec& spec, const Keys& keys) {
  const unsigned most = is_ripemd(spec.family) ? standard_rounds(spec.family, 32) : max_rounds;
  if (const auto text = keys["rounds"]; !text.empty()) spec.rounds = read_number("rounds", text, most);
  if (const auto text = keys["first_round"]; !text.empty()) {
    spec.first_round = read_number("first_round", text, most - 1, 0);
  }
  if (spec.end_round() > most) {
    refuse("rounds: {} has no round past {}, so from first_round={} it runs at most {}, not {}",
           family_name(spec), most - 1, spec.first_round, most - spec.first_round, spec.rounds);
  }
}

// A refusal offers the sigmas only to a family that has them. Programs check their own keys.
void check_family_keys(const Keys& keys, Family family) {
  for (const Setting& setting : keys.settings) {
    if (std::ranges::count(key_table, setting.key, &KeyHelp::name) != 0) continue;
    std::vector<std::string_view> offered;
    for (const KeyHelp& key : key_table) {
      if (family == Family::sha2 || std::ranges::count(sigma_keys, key.name, &SigmaKey::name) == 0)
        offered.push_back(key.name);
    }
    const std::string guess = did_you_mean(setting.key, offered);
    if (!guess.empty()) refuse("unknown key {}{}", quote(setting.key), guess);
    refuse("unknown key {}; the keys are {}", quote(setting.key), fmt::join(offered, ", "));
  }
}

Spec build_family_member(const Keys& keys) {
  // The unknown key may be a slip for one of these two.
  if (keys["base"].empty() && keys["family"].empty()) check_family_keys(keys, Family::sha2);
  Draft draft = read_base(keys);
  Spec& values = draft.spec;
  check_family_keys(keys, values.family);
  set_rounds(values, keys);
  if (const auto text = keys["feed_forward"]; !text.empty()) {
    values.feed_forward = read_number("feed_forward", text, 1, 0) == 1;
  }
  if (const auto text = keys["digest_bits"]; !text.empty()) {
    values.digest_bits = read_number("digest_bits", text, state_words(values.family) * values.word_bits);
  }
  if (const auto text = keys["constants"]; !text.empty()) set_constants(draft, text);
  if (draft.constants == ConstantsRule::list) check_constant_list(values);
  if (const auto text = keys["iv"]; !text.empty()) set_iv(draft, text);
  for (const auto& [key, field] : sigma_keys) {
    if (const auto text = keys[key]; !text.empty()) values.*field = read_sigma(values, key, text);
  }
  return resolve(std::move(draft));
}

// Removes a key, and gives its value or nothing.
std::string take_key(std::vector<Setting>& settings, std::string_view key) {
  std::string value(Keys{settings}[key]);
  std::erase_if(settings, [&](const Setting& each) { return each.key == key; });
  return value;
}

// b2sum and OpenSSL put BLAKE2's size in its name, as in BLAKE2b-256. The key `digest_bits` overrides that.
void split_sized_name(std::vector<Setting>& settings) {
  const std::string spelling = catalogue_spelling(Keys{settings}["base"]);
  for (const std::string name : {"blake2b", "blake2s"}) {
    if (!spelling.starts_with(name) || !from_decimal(spelling.substr(name.size()))) continue;
    take_key(settings, "base");
    settings.push_back({"base", name});
    if (Keys{settings}["digest_bits"].empty())
      settings.push_back({"digest_bits", spelling.substr(name.size())});
  }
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
  split_sized_name(source.settings);
  const Keys keys{source.settings};
  const auto entry = find_catalogue_program(keys["base"]);
  if (!entry) return build_family_member(keys);
  take_key(source.settings, "base");
  return load_catalogue_program(*entry, source.settings);
}

Spec build(Source source) {
  check_settings(source);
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
  const auto number = from_decimal(Keys{spec.program->parameters}["rounds"]);
  if (!number || *number > std::numeric_limits<unsigned>::max()) return std::nullopt;
  return static_cast<unsigned>(*number);
}

}  // namespace hashjit::spec
