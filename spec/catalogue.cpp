// Finds the catalogue's programs, and writes a spec's values into their top lines.
#include "spec/catalogue.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "spec/draft.hpp"
#include "spec/language/language.hpp"
#include "spec/message.hpp"
#include "spec/text.hpp"

namespace hashjit::spec {
namespace {

struct EmbeddedFile {
  std::string_view name, text;
};
constexpr auto embedded_files = std::to_array<EmbeddedFile>({
#include <catalogue_files.inc>
});

constexpr std::array<std::string_view, 5> family_files = {"sha256", "sha512", "sha1", "md5", "ripemd"};

bool is_named_hash(const EmbeddedFile& file) { return std::ranges::count(family_files, file.name) == 0; }

std::string text_of_file(std::string_view name) {
  const auto find = [](std::string_view file) {
    return std::ranges::find(embedded_files, file, &EmbeddedFile::name)->text;
  };
  if (find(name).starts_with(program_heading)) return std::string(find(name));
  const std::vector<std::string_view> lines = split(trim(find(name)), '\n');
  std::string text(find(lines[0]));
  for (const std::string_view line : std::span(lines).subspan(1)) {
    const size_t first = text.find(fmt::format("\n{}", line.substr(0, line.find_first_of(" (") + 1))) + 1;
    text.replace(first, text.find('\n', first) - first, line);
  }
  return text;
}

// Replaces what follows `start`, up to the end of its statement or its argument.
void replace_value(std::string& text, std::string_view start, std::string_view value) {
  const size_t first = text.find(start) + start.size();
  size_t end = first;
  for (int depth = 0; depth > 0 || std::string_view(",)\n").find(text[end]) == std::string_view::npos;
       ++end) {
    if (text[end] == '(' || text[end] == '[') ++depth;
    if (text[end] == ')' || text[end] == ']') --depth;
  }
  text.replace(first, end - first, value);
}

void assign(std::string& text, std::string_view name, std::string_view value) {
  replace_value(text, fmt::format("\n{} = ", name), value);
}

void replace_all(std::string& text, std::string_view old_part, std::string_view new_part) {
  for (size_t at = text.find(old_part); at != std::string::npos;
       at = text.find(old_part, at + new_part.size()))
    text.replace(at, old_part.size(), new_part);
}

// A list whose opening bracket stands in the column `indent`.
std::string word_list(std::span<const uint64_t> words, unsigned word_bits, size_t indent) {
  const size_t in_a_line = 256 / word_bits;
  std::string text = "[";
  for (size_t i = 0; i < words.size(); ++i) {
    if (i > 0) text += i % in_a_line == 0 ? ",\n" + std::string(indent + 1, ' ') : ", ";
    text += fmt::format("0x{:0{}x}", words[i], word_bits / 4);
  }
  return text + "]";
}

void set_default_iv(std::string& text, const Spec& spec) {
  constexpr std::string_view start = R"(iv = param("iv", )";
  replace_value(text, start, word_list(spec.own_iv(), spec.word_bits, start.size()));
}

void set_known_answer(std::string& text, const Spec& spec) {
  std::vector<uint8_t> answer(spec.digest_size());
  digest(spec, from_hex("616263"), answer.data());
  replace_value(text, R"(known("616263", )", '"' + to_hex(answer) + '"');
}

// Returns how many rounds, from round 0, the constants then serve.
unsigned set_constants_line(std::string& text, const Spec& spec, const Spec& standard) {
  const auto follow = [&](ConstantsRule rule) {
    return resolve({.spec = spec, .constants = rule}).constants == spec.constants;
  };
  const bool is_sha2 = spec.family == Family::sha2, one_a_round = is_sha2 || spec.family == Family::md5;
  const unsigned most = is_ripemd(spec.family) ? standard_rounds(spec.family, 32) : max_rounds;
  if (one_a_round ? follow(is_sha2 ? ConstantsRule::primes : ConstantsRule::wrap)
                  : spec.constants == standard.constants) {
    return most;
  }
  if (is_sha2 && follow(ConstantsRule::wrap)) {
    assign(text, "K", fmt::format("root_fractions(3, {0}) * (rounds // {0} + 1)", standard.rounds));
    return most;
  }
  assign(text, "K", word_list(spec.constants, spec.word_bits, std::string_view("K = ").size()));
  return one_a_round ? spec.end_round() : most;
}

// A standard hash's program says nothing of a late start, so that it reads as its standard does.
void start_late(std::string& text, unsigned first_round, unsigned most_rounds) {
  replace_all(text, "each_round(rounds)", "each_round(first_round, end)");
  replace_all(text, ", rounds)", ", end)");
  replace_all(text, "(rounds //", "(end //");
  replace_all(text, "\ndigest_bits = ",
              fmt::format("\nfirst_round = param(\"first_round\", {}, 0, {} - rounds)"
                          "\nend = first_round + rounds\ndigest_bits = ",
                          first_round, most_rounds));
  // RIPEMD permutes its words after each stage, so it does after those that are skipped.
  replace_all(
      text, "% 16 for i in range(16)]\n",
      "% 16 for i in range(16)]\n"
      "    for skipped in range(first_round // 16):\n"
      "        left_order, right_order = [RHO[i] for i in left_order], [RHO[i] for i in right_order]\n");
}

void drop_feed_forward(std::string& text) {
  replace_all(text, " + state[i]", "");
  replace_all(text, " + state[(i + 1) % N]", "");
}

std::string family_program(const Spec& spec) {
  // The file states this member of the family.
  const Spec standard =
      resolve(standard_draft(is_ripemd(spec.family) ? Family::ripemd160 : spec.family, spec.word_bits));
  std::string_view file = is_ripemd(spec.family) ? "ripemd" : family_names[static_cast<size_t>(spec.family)];
  if (spec.family == Family::sha2) file = spec.word_bits == 32 ? "sha256" : "sha512";

  std::string text = text_of_file(file);
  const unsigned most_rounds = set_constants_line(text, spec, standard);
  assign(text, "rounds", fmt::format(R"(param("rounds", {}, 1, {}))", spec.rounds, most_rounds));
  assign(text, "digest_bits",
         fmt::format(R"(param("digest_bits", {}, 1, {}))", spec.digest_bits, 8 * spec.state_size()));
  if (spec.first_round != 0) start_late(text, spec.first_round, most_rounds);
  if (!spec.feed_forward) drop_feed_forward(text);
  if (spec.iv != standard.iv) set_default_iv(text, spec);
  if (is_ripemd(spec.family)) assign(text, "N", std::to_string(spec.constants.size() / 2));
  for (const auto& [key, field] : sigma_keys) {
    if (spec.*field != standard.*field)
      assign(text, upper_case(key), fmt::format("[{}]", fmt::join(spec.*field, ", ")));
  }
  return text;
}

std::string named_program(const Spec& spec) {
  const HashProgram& program = *spec.program;
  if (program.catalogue_name.empty()) throw std::invalid_argument("this spec is a program already");
  std::string text = text_of_file(program.catalogue_name);
  // A default may follow from other keys, as Keccak's first round does. Where it holds, its formula stays.
  const Definition definition = define(text, program.parameters);
  for (const auto& [key, value, is_default] : definition.parameters) {
    if (is_default) continue;
    if (key == "iv") {
      set_default_iv(text, spec);
    } else {
      replace_value(text, fmt::format(R"(param("{}", )", key), value);
    }
  }
  return text;
}

}  // namespace

std::optional<CatalogueEntry> find_catalogue_program(std::string_view name) {
  const auto* file = std::ranges::find(embedded_files, catalogue_spelling(name), &EmbeddedFile::name);
  if (file == embedded_files.end() || !is_named_hash(*file)) return std::nullopt;
  return CatalogueEntry{file->name, text_of_file(file->name)};
}

std::vector<std::string> catalogue_names() {
  std::vector<std::string> names = family_member_names();
  for (const EmbeddedFile& file : embedded_files) {
    if (is_named_hash(file)) names.emplace_back(file.name);
  }
  return names;
}

std::string catalogue_program(const Spec& spec) {
  std::string text = spec.program ? named_program(spec) : family_program(spec);
  set_known_answer(text, spec);
  return text;
}

std::shared_ptr<const Primitive> primitive_of(const Spec& spec) {
  if (spec.program) return {spec.program, &spec.program->primitive};
  return std::make_shared<const Primitive>(define(family_program(spec)).primitive);
}

}  // namespace hashjit::spec
