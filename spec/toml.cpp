// Reads the TOML form of a spec: top-level keys that hold strings, integers, booleans or flat arrays.
#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <stdexcept>

#include "spec/settings.hpp"
#include "spec/text.hpp"

namespace hashjit::spec {
namespace {

[[noreturn]] void refuse_line(std::string_view text, size_t line, std::string_view cause) {
  const auto lines = split(text, '\n');
  line = std::clamp<size_t>(line, 1, lines.size());
  throw std::invalid_argument(fmt::format("line {}, {}: {}", line, quote(lines[line - 1]), cause));
}

[[noreturn]] void refuse_byte(std::string_view text, size_t offset, std::string_view cause) {
  refuse_line(text, static_cast<size_t>(std::ranges::count(text.substr(0, offset), '\n')) + 1, cause);
}

void check_ascii(std::string_view text, size_t offset) {
  if (!is_ascii(text[offset])) refuse_byte(text, offset, not_ascii);
}

void check_line_ends(std::string_view text) {
  for (size_t i = text.find('\r'); i != std::string_view::npos; i = text.find('\r', i + 1)) {
    if (!text.substr(i).starts_with("\r\n")) refuse_byte(text, i, "a lone CR: lines must end in LF or CRLF");
  }
}

// The offset of the last byte of the string that opens at `start`.
size_t string_end(std::string_view text, size_t start) {
  const char mark = text[start];
  const std::string triple(3, mark);
  const bool multiline = text.substr(start).starts_with(triple);
  bool escaped = false;
  for (size_t i = start + (multiline ? 3 : 1); i < text.size(); ++i) {
    check_ascii(text, i);
    if (!escaped && !multiline && text[i] == mark) return i;
    if (!escaped && multiline && text.substr(i).starts_with(triple)) {
      return std::min(text.find_first_not_of(mark, i), text.size()) - 1;
    }
    if (!multiline && text[i] == '\n') break;
    escaped = !escaped && mark == '"' && text[i] == '\\';
  }
  refuse_byte(text, start, "a string with no closing quote");
}

// The offset of the last byte of the unquoted value at `start`, which must look like an integer or a boolean.
size_t unquoted_end(std::string_view text, size_t start) {
  const size_t end = std::min(text.find_first_of(" \t\r\n,]#", start), text.size());
  const std::string digits = lower_case(text.substr(start, end - start));
  if (digits == "true" || digits == "false") return end - 1;
  const size_t first = digits.starts_with('+') || digits.starts_with('-') ? 1 : 0;
  if (digits.find_first_of("0123456789") != first ||
      digits.find_first_not_of("0123456789abcdefox_", first) != std::string::npos) {
    refuse_byte(text, start,
                "a TOML value is an integer or is in quotes, and an inline spec starts with a name, as in "
                "sha256,rounds=90");
  }
  return end - 1;
}

// toml++ recurses without limit on dotted keys, and fails its own assertions on some broken dates, tables
// and non-ASCII characters. No spec needs any of these, so they never reach it.
void check_flat(std::string_view text) {
  bool in_value = false;
  bool in_array = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    check_ascii(text, i);
    if (c == '{' || (!in_value && (c == '[' || c == '.')) || (in_array && c == '[')) {
      refuse_byte(text, i, "a spec has no nesting: no tables, dotted keys or arrays in arrays");
    } else if (c == '"' || c == '\'') {
      i = string_end(text, i);
    } else if (c == '#') {
      i = std::min(text.find('\n', i), text.size()) - 1;
    } else if (c == '[' || c == ']') {
      in_array = c == '[';
    } else if (c == '\n') {
      in_value = in_array;
    } else if (!in_value) {
      in_value = c == '=';
    } else if (c != ' ' && c != '\t' && c != '\r' && c != ',') {
      i = unquoted_end(text, i);
    }
  }
}

std::string item_text(const std::string& key, const toml::node& node) {
  if (const auto* text = node.as_string()) return std::string(trim(text->get()));
  if (key == "feed_forward" && node.is_boolean()) return node.value_or(true) ? "1" : "0";
  const auto* number = node.as_integer();
  if (number == nullptr) {
    throw std::invalid_argument(fmt::format("{}: expected a string or an integer", quote(key)));
  }
  const bool is_word = (key == "constants" || key == "iv") && number->get() >= 0;
  return is_word ? fmt::format("{:#x}", number->get()) : std::to_string(number->get());
}

std::string value_text(const std::string& key, const toml::node& node) {
  const auto* array = node.as_array();
  if (array == nullptr) return item_text(key, node);
  std::string text;
  for (size_t i = 0; i < array->size(); ++i) {
    if (i > 0) text += ':';
    text += item_text(key, (*array)[i]);
  }
  return text;
}

toml::table parse_table(std::string_view text) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    std::string cause = fmt::format("not valid TOML ({})", printable(error.description(), 160));
    if (cause.find("not representable") != std::string::npos)
      cause += "; a word of 2^63 or more goes in quotes";
    refuse_line(text, error.source().begin.line, cause);
  }
}

}  // namespace

std::vector<Setting> read_toml(std::string_view text) {
  check_line_ends(text);
  check_flat(text);
  std::vector<Setting> settings;
  for (const auto& [name, node] : parse_table(text)) {
    const std::string key = lower_case(name.str());
    settings.push_back({key, value_text(key, node)});
  }
  return settings;
}

}  // namespace hashjit::spec
