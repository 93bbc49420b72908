// Writes and reads the lines of a checksum list.
#include "cli/sum/checksum_line.hpp"

#include <algorithm>
#include <cctype>

#include "spec/text.hpp"

namespace hashjit::cli {
namespace {

constexpr std::string_view blanks = " \t";

// A digest or a tag.
std::string_view first_word(std::string_view line) { return line.substr(0, line.find_first_of(" \t(")); }

std::string escape(std::string_view name) {
  std::string text;
  for (const char c : name) {
    switch (c) {
      case '\\': text += "\\\\"; break;
      case '\n': text += "\\n"; break;
      case '\r': text += "\\r"; break;
      default: text += c;
    }
  }
  return text;
}

std::optional<std::string> unescape(std::string_view text) {
  std::string name;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\0') return std::nullopt;
    if (text[i] != '\\') {
      name += text[i];
      continue;
    }
    switch (++i < text.size() ? text[i] : '\0') {
      case '\\': name += '\\'; break;
      case 'n': name += '\n'; break;
      case 'r': name += '\r'; break;
      default: return std::nullopt;
    }
  }
  return name;
}

std::string_view skip_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(blanks), text.size()));
}

bool is_hex(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return std::isxdigit(c) != 0; });
}

// The length of the longest run of hex digits.
size_t longest_hex(std::string_view text) {
  size_t longest = 0, run = 0;
  for (const unsigned char c : text) {
    run = std::isxdigit(c) != 0 ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  return longest;
}

// Whether the text has `ca 97 81 12 ca 1b bd ca`, with spaces, colons or dashes.
bool has_hex_in_pairs(std::string_view text) {
  constexpr size_t enough_pairs = 8;
  size_t pairs = 0;
  while (!text.empty() && pairs < enough_pairs) {
    const std::string_view group = text.substr(0, text.find_first_of(" :-"));
    pairs = group.size() == 2 && is_hex(group) ? pairs + 1 : 0;
    text.remove_prefix(std::min(group.size() + 1, text.size()));
  }
  return pairs == enough_pairs;
}

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

}  // namespace

std::string checksum_line(const LineStyle& style, std::span<const uint8_t> digest, std::string_view name) {
  const std::string shown = style.zero ? std::string(name) : escape(name);
  std::string line = shown.size() == name.size() ? "" : "\\";
  if (style.tag.empty()) {
    line += spec::to_hex(digest) + (style.binary ? " *" : "  ") + shown;
  } else {
    line += style.tag + " (" + shown + ") = " + spec::to_hex(digest);
  }
  line += style.zero ? '\0' : '\n';
  return line;
}

std::string verdict_line(std::string_view name, std::string_view verdict) {
  const std::string shown =
      name.find('\n') == std::string_view::npos ? std::string(name) : "\\" + escape(name);
  return shown + ": " + std::string(verdict) + "\n";
}

std::string_view missing_file_hint(std::string_view name) {
  if (name.find('\r') != std::string_view::npos)
    return "; the name has a lone CR, and lines must end in LF or CRLF";
  if (name.ends_with(' ') || name.ends_with('\t'))
    return "; the blanks at the end of the line count as part of the name";
  return "";
}

std::optional<Checksum> ChecksumReader::read(std::string_view line) {
  line = skip_blanks(line);
  const bool escaped = take(line, "\\");
  const std::string_view word = first_word(line), rest = line.substr(word.size());
  auto found = is_hex(word) ? read_plain(word, rest) : read_tagged(word, rest);
  if (!found) return std::nullopt;
  auto name = escaped ? unescape(found->name) : found->name.substr(0, found->name.find('\0'));
  if (!name) return std::nullopt;
  found->name = std::move(*name);
  return found;
}

std::string ChecksumReader::hint(std::string_view line) const {
  constexpr size_t shortest_digest = 8;  // Fewer hex digits are more likely a word or a number.
  const size_t hex_size = 2 * algorithm_.size();
  const std::vector<std::string> tags = algorithm_.tags(algorithm_.size());
  const std::string form = "each line must be 'DIGEST  NAME' or '" + tags.front() + " (NAME) = DIGEST'";
  line = skip_blanks(line);
  if (has_hex_in_pairs(line))
    return "a digest is split into pairs, as certutil prints it; join its digits, and note that " + form;
  const std::string_view word = first_word(line);
  const std::string_view rest = skip_blanks(line.substr(word.size()));
  if (is_hex(word) && word.size() >= shortest_digest && !fits(word)) {
    return "a digest has " + std::to_string(word.size()) + " hex digits, and this spec's have " +
           std::to_string(hex_size) + "; name the list's spec with -a, or its length with -l";
  }
  if (fits(word) && rest.empty()) return "a digest has no file's name after it; " + form;
  if (!is_hex(word) && rest.starts_with('(') && std::ranges::find(tags, word) == tags.end()) {
    // The tag may be this hash's own, for another length.
    const size_t size = longest_hex(rest.substr(rest.rfind(')') + 1)) / 2;
    const std::string tagged = "a line is tagged " + spec::quote(word);
    if (std::ranges::count(algorithm_.tags(size), word) == 0)
      return tagged + "; name the list's spec with -a";
    if (!algorithm_.allows(size)) return tagged + "; give its length with -l " + std::to_string(8 * size);
  }
  if (rest.starts_with('(') && blanks.find(line.back()) != std::string_view::npos)
    return "a line has blanks after its digest; remove them";
  return longest_hex(line) >= std::max(hex_size, shortest_digest) ? form : "";
}

std::optional<Checksum> ChecksumReader::read_tagged(std::string_view tag, std::string_view rest) const {
  take(rest, " ");
  const size_t close = rest.rfind(')');
  if (!rest.starts_with('(') || close == std::string_view::npos) return std::nullopt;
  std::string_view hex = skip_blanks(rest.substr(close + 1));
  if (!take(hex, "=")) return std::nullopt;
  auto found = checksum(skip_blanks(hex.substr(0, hex.find('\0'))), rest.substr(1, close - 1));
  if (found && std::ranges::count(algorithm_.tags(found->digest.size()), tag) == 0) return std::nullopt;
  return found;
}

std::optional<Checksum> ChecksumReader::read_plain(std::string_view hex, std::string_view rest) {
  if (rest.size() < 2 || blanks.find(rest[0]) == std::string_view::npos) return std::nullopt;
  auto found = checksum(hex, rest.substr(1));
  if (!found) return std::nullopt;
  std::string& name = found->name;
  const bool marked = name.size() > 1 && (name[0] == ' ' || name[0] == '*');
  if (!has_mode_) has_mode_ = marked;
  if (*has_mode_) {
    if (!marked) return std::nullopt;
    name.erase(0, 1);
  }
  return found;
}

std::optional<Checksum> ChecksumReader::checksum(std::string_view hex, std::string_view name) const {
  if (!fits(hex)) return std::nullopt;
  return Checksum{spec::from_hex(hex), std::string(name)};
}

bool ChecksumReader::fits(std::string_view hex) const {
  return is_hex(hex) && hex.size() % 2 == 0 && algorithm_.allows(hex.size() / 2);
}

}  // namespace hashjit::cli
