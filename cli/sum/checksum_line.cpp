// Writes and reads the lines of a checksum list.
#include "cli/sum/checksum_line.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "spec/text.hpp"

namespace hashjit::cli {
namespace {

constexpr std::string_view blanks = " \t", decimal_digits = "0123456789";
constexpr size_t shortest_digest = 8;  // Fewer hex digits are more likely a word or a number.
constexpr size_t longest_number = 15;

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

std::string_view skip_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(blanks), text.size()));
}

bool is_hex(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return std::isxdigit(c) != 0; });
}

bool is_base64(std::string_view text) {
  return std::ranges::all_of(
      text, [](unsigned char c) { return std::isalnum(c) != 0 || c == '+' || c == '/' || c == '='; });
}

// Whether the text has a run of hex digits that is unlikely to be a word, a size or a time.
bool has_hex_digest(std::string_view text) {
  constexpr std::string_view hex_digits = "0123456789abcdefABCDEF";
  for (size_t at = 0; (at = text.find_first_of(hex_digits, at)) != std::string_view::npos;) {
    const std::string_view run = text.substr(at, text.find_first_not_of(hex_digits, at) - at);
    // A CRC may have no letter, but it then begins a line of cksum's, or ends one of an SFV list.
    const bool may_be_crc = at == 0 || (run.size() == shortest_digest && at + run.size() == text.size());
    const bool is_number =
        run.size() <= longest_number && run.find_first_not_of(decimal_digits) == std::string_view::npos;
    if (run.size() >= shortest_digest && (may_be_crc || !is_number)) return true;
    at += run.size();
  }
  return false;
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

std::pair<std::string, std::string> around_digest(const LineStyle& style, std::string_view name) {
  const std::string shown = style.zero ? std::string(name) : escape(name);
  const std::string mark = shown.size() == name.size() ? "" : "\\";
  const char ending = style.zero ? '\0' : '\n';
  if (style.tag.empty()) return {mark, (style.binary ? " *" : "  ") + shown + ending};
  return {mark + style.tag + " (" + shown + ") = ", {ending}};
}

std::string checksum_line(const LineStyle& style, std::span<const uint8_t> digest, std::string_view name) {
  const auto [before, after] = around_digest(style, name);
  return before + spec::to_hex(digest) + after;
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

bool is_hex_bytes(std::string_view text) { return is_hex(text) && text.size() % 2 == 0; }

bool resembles_signature(std::string_view line) {
  line = spec::trim(line);
  return is_base64(line) && (line.size() <= longest_number || !is_hex(line));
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

bool ChecksumReader::resembles_checksum(std::string_view line, bool has_ending) const {
  constexpr size_t shortest_base64 = 22;  // of 128 bits
  line = skip_blanks(line);
  take(line, "\\");
  if (line.empty() || line[0] == '#' || line[0] == ';') return false;
  if (line.starts_with("SIZE (")) return false;  // FreeBSD lists a file's size beside its digest.
  if (has_hex_digest(line) || has_hex_in_pairs(line)) return true;

  // What remains has a digest that is very short, cut off or not in hex, so the line's shape must tell.
  const std::string_view word = first_word(line), rest = line.substr(word.size());
  if (rest.starts_with("  ") || rest.starts_with(" *")) {
    if (is_hex(word) || word.size() >= shortest_base64) return true;
  }
  const std::string_view after_word = skip_blanks(rest);
  if (after_word.empty())
    return !has_ending && (is_hex(word) || algorithm_.tags(algorithm_.size()).front().starts_with(word));
  const auto is_unlike_a_word = [](unsigned char c) { return std::islower(c) == 0; };
  if (word.size() >= shortest_base64 && is_base64(word) &&
      std::ranges::any_of(word.substr(1), is_unlike_a_word))
    return true;
  if (!after_word.starts_with('(')) return false;
  const bool names_a_hash = word.find_first_of(decimal_digits) != std::string_view::npos &&
                            word.find('.') == std::string_view::npos;
  const bool is_cut = !has_ending || rest.find(')') == std::string_view::npos;
  return rest.find('=') != std::string_view::npos || (names_a_hash && is_cut);
}

std::string ChecksumReader::hint(std::string_view line) const {
  std::string form = fmt::format("each line must be 'DIGEST  NAME' or '{} (NAME) = DIGEST', or start with #",
                                 algorithm_.tags(algorithm_.size()).front());
  const auto wrong_length = [&](size_t digits) {
    return fmt::format(
        "a digest has {} hex digits, and this spec's have {}; unless the list is damaged, name its "
        "spec with -a or --also, or its length with -l",
        digits, 2 * algorithm_.size());
  };
  line = skip_blanks(line);
  take(line, "\\");
  if (has_hex_in_pairs(line))
    return "a digest is split into pairs, as certutil prints it; join its digits, and note that " + form;
  const std::string_view word = first_word(line), rest = skip_blanks(line.substr(word.size()));
  if (is_hex(word)) {
    if (fits_untagged(word)) return rest.empty() ? "a digest has no file's name after it; " + form : form;
    return longest_hex(rest) > word.size() ? form : wrong_length(word.size());
  }
  if (!rest.starts_with('(')) return form;
  // The tag may be this hash's own, for another length.
  const size_t digits = longest_hex(rest.substr(rest.rfind(')') + 1));
  if (!algorithm_.allows(word, algorithm_.size()) &&
      std::ranges::count(algorithm_.tags(digits / 2), word) == 0) {
    if (!algorithm_.is_bound() && !word.starts_with("HMAC-") && word.find('+') == std::string_view::npos)
      return "a line is tagged " + spec::quote(word) + "; name the list's spec with -a or --also";
    return fmt::format(
        "a line is tagged {}, not {}; give the -a, -l, --key-file, --hmac-key-file and --bind that made the "
        "list",
        spec::quote(word), spec::quote(algorithm_.tags(algorithm_.size()).front()));
  }
  if (digits % 2 != 0 || !algorithm_.allows(word, digits / 2)) return wrong_length(digits);
  return blanks.find(line.back()) != std::string_view::npos
             ? "a line has blanks after its digest; remove them"
             : form;
}

std::optional<Checksum> ChecksumReader::read_tagged(std::string_view tag, std::string_view rest) const {
  take(rest, " ");
  if (!through_link_) rest = skip_blanks(rest);  // rhash pads a short tag.
  const size_t close = rest.rfind(')');
  if (!rest.starts_with('(') || close == std::string_view::npos) return std::nullopt;
  std::string_view hex = skip_blanks(rest.substr(close + 1));
  if (!take(hex, "=")) return std::nullopt;
  hex = skip_blanks(hex.substr(0, hex.find('\0')));
  if (!is_hex_bytes(hex) || !algorithm_.allows(tag, hex.size() / 2)) return std::nullopt;
  return Checksum{from_hex(hex), std::string(rest.substr(1, close - 1))};
}

std::optional<Checksum> ChecksumReader::read_plain(std::string_view hex, std::string_view rest) {
  if (rest.size() < 2 || blanks.find(rest[0]) == std::string_view::npos) return std::nullopt;
  if (!fits_untagged(hex)) return std::nullopt;
  std::string_view name = rest.substr(1);
  const bool marked = name.size() > 1 && (name[0] == ' ' || name[0] == '*');
  if (!has_mode_) has_mode_ = marked;
  if (*has_mode_) {
    if (!marked) return std::nullopt;
    name.remove_prefix(1);
  }
  return Checksum{from_hex(hex), std::string(name)};
}

bool ChecksumReader::fits_untagged(std::string_view hex) const {
  // What is left of a damaged digest could match a changed file by chance, if it were any shorter.
  constexpr size_t least_safe_size = 16;
  const size_t size = hex.size() / 2;
  return is_hex_bytes(hex) && (size == algorithm_.size() || (algorithm_.leaves_to_line(size) &&
                                                             (through_link_ || size >= least_safe_size)));
}

}  // namespace hashjit::cli
