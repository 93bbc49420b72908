// Reads and writes hex as bytes or as words. The two differ where a family stores its words little-endian.
#include "cli/hex.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "cli/input.hpp"
#include "cli/output.hpp"
#include "spec/text.hpp"
#include "spec/unicode.hpp"

namespace hashjit::cli {
namespace {

// Removes the next word of a list, as a spec or a program's source would write one. Empty at the end.
std::string_view take_word(std::string_view& text) {
  constexpr std::string_view separators = " \t\r\n:,";
  text.remove_prefix(std::min(text.find_first_not_of(separators), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(word.size());
  return word;
}

// Reads one group of digits. An odd number of them gets a zero in front.
Bytes group_bytes(std::string_view what, std::string_view group) try {
  const std::string_view digits = spec::without_0x(group);
  return digits.size() % 2 == 0 ? from_hex(digits) : from_hex("0" + std::string(digits));
} catch (const Error&) {
  const std::string_view digits = spec::without_0x(group);
  throw std::invalid_argument(
      fmt::format("{}: {} is not hex: it has {}", what, spec::quote(group),
                  spec::quote(digits.substr(digits.find_first_not_of("0123456789abcdefABCDEF"), 1))));
}

// Gives the number of digits in each group.
std::vector<size_t> group_lengths(std::string_view text) {
  std::vector<size_t> lengths;
  for (std::string_view item; !(item = take_word(text)).empty();)
    lengths.push_back(spec::without_0x(item).size());
  return lengths;
}

// Groups that are all short are more likely to be bytes, or pairs of them as xxd prints.
bool is_word_list(const std::vector<size_t>& lengths, size_t word_size) {
  if (lengths.size() < 2) return false;
  const size_t longest = std::ranges::max(lengths);
  return longest > word_size && longest <= 2 * word_size;
}

// Hex stays hex even if a file has that name. Mistyped hex isn't taken for a missing file.
bool names_a_file(const std::string& argument) {
  if (argument.find_first_not_of("0123456789abcdefABCDEFxX \t\r\n:,") == std::string::npos) return false;
  return runtime::status_of(argument) ||
         (argument.find_first_of("./") != std::string::npos && group_lengths(argument).size() == 1);
}

// Text that is copied from a PDF or a web page may have no-break, narrow or thin spaces, and "ff" as one
// ligature.
std::string without_typesetting(std::string_view text) {
  constexpr auto plain_forms = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"\u00a0", " "}, {"\u202f", " "}, {"\u2009", " "}, {"\ufb00", "ff"}});
  std::string plain;
  while (!text.empty()) {
    const std::string_view character = spec::take_character(text).bytes;
    const auto* const found =
        std::ranges::find_if(plain_forms, [&](const auto& forms) { return forms.first == character; });
    plain += found == plain_forms.end() ? character : found->second;
  }
  return plain;
}

// Only a pair around the whole list is dropped. Any other may hold an index, which is no word.
std::string_view without_brackets(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n"), last = text.find_last_not_of(" \t\r\n;");
  if (last == std::string_view::npos) return text;
  const std::string ends = {text[first], text[last]};
  return ends == "{}" || ends == "[]" || ends == "()" ? text.substr(first + 1, last - first - 1) : text;
}

std::string plain_hex(std::string_view text) {
  return std::string(without_brackets(without_typesetting(text)));
}

}  // namespace

HexArgument hex_argument(std::string_view what, const std::string& argument) {
  if (!names_a_file(argument)) return {std::string(what), plain_hex(argument_or_input(argument))};
  constexpr size_t most = size_t{64} << 20;
  Descriptor file(argument);
  const std::string name = fmt::format("{} in {}", what, file.name()), content = file.read_all(most);
  const std::string_view text = spec::without_bom(content);
  if (spec::for_terminal(text, "\t\r\n") != text)
    throw std::invalid_argument(name + " is not UTF-8 text; `xxd -p` writes a binary file as hex");
  return {name, plain_hex(text)};
}

HexNotation::HexNotation(const spec::Spec& spec, bool words)
    : word_size_(spec.word_size()),
      block_size_(spec.block_size()),
      big_endian_(spec.big_endian()),
      words_(words) {}

void HexNotation::allow_lists(const HexArgument& argument, std::optional<size_t> size) {
  allows_lists_ = true;
  const std::vector<size_t> lengths = group_lengths(argument.text);
  if (words_ || lists_are_words_ || !is_word_list(lengths, word_size_)) return;
  const size_t bytes = std::reduce(lengths.begin(), lengths.end()) / 2;
  const bool can_be_bytes = argument.text.find(',') == std::string::npos &&
                            std::ranges::all_of(lengths, [](size_t length) { return length % 2 == 0; }) &&
                            (size ? bytes == *size : bytes % block_size_ == 0);
  lists_are_words_ = !can_be_bytes;
  if (lists_are_words_ && !big_endian_) {
    say(
        fmt::format("note: {} is read as little-endian words. Add --words to print words too, or join the "
                    "groups if you mean bytes.",
                    argument.what));
  }
}

bool HexNotation::reads_words(std::string_view text) const {
  return words_ || (lists_are_words_ && is_word_list(group_lengths(text), word_size_));
}

std::vector<uint8_t> HexNotation::read(std::string_view what, std::string_view text,
                                       std::optional<size_t> size) {
  if (!reads_words(text)) {
    std::vector<uint8_t> bytes = read_bytes(what, text);
    if (size && bytes.size() != *size) {
      throw std::invalid_argument(
          fmt::format("{} has {} hex digits, and this spec needs {}", what, 2 * bytes.size(), 2 * *size));
    }
    if (!big_endian_ && !warned_) warn_of_words(what, text, bytes);
    return bytes;
  }
  if (size && *size % word_size_ != 0) {
    throw std::invalid_argument(fmt::format(
        "--words can't be used: this spec's digest has {} bytes, and a word has {}", *size, word_size_));
  }
  std::vector<uint8_t> bytes = read_words(what, text);
  if (size && bytes.size() != *size) {
    throw std::invalid_argument(fmt::format("{} needs {} words for this spec, and has {}", what,
                                            *size / word_size_, bytes.size() / word_size_));
  }
  return bytes;
}

std::vector<uint8_t> HexNotation::read_blocks(std::string_view what, std::string_view text) {
  std::vector<uint8_t> blocks = read(what, text);
  if (blocks.empty() || blocks.size() % block_size_ != 0) {
    const bool words = reads_words(text);
    const auto count = [&](size_t size) { return words ? size / word_size_ : 2 * size; };
    throw std::invalid_argument(fmt::format("{} has {} {}, and needs whole blocks of {} each", what,
                                            count(blocks.size()), words ? "words" : "hex digits",
                                            count(block_size_)));
  }
  return blocks;
}

std::string HexNotation::write(std::span<const uint8_t> bytes) const {
  if (!words_) return spec::to_hex(bytes);
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += word_size_)
    text.append(at == 0 ? "" : ":").append(word_text(bytes.subspan(at, word_size_)));
  return text;
}

std::vector<uint8_t> HexNotation::read_bytes(std::string_view what, std::string_view text) const {
  // A comma marks a list of words, which must not pass for bytes unless `allow_lists` has weighed it.
  if (!allows_lists_ && text.find(',') != std::string_view::npos)
    throw std::invalid_argument(fmt::format("{} has a comma; add --words if it is a list of words", what));
  std::vector<uint8_t> bytes;
  for (std::string_view rest = text, item; !(item = take_word(rest)).empty();) {
    const Bytes group = group_bytes(what, item);
    if (item.size() % 2 != 0) {
      const bool may_be_word = item != text && group.size() <= word_size_;
      throw std::invalid_argument(fmt::format("{}: {} has an odd number of hex digits{}", what,
                                              spec::quote(item),
                                              may_be_word ? "; add --words if the groups are words" : ""));
    }
    bytes.insert(bytes.end(), group.begin(), group.end());
  }
  return bytes;
}

std::vector<uint8_t> HexNotation::read_words(std::string_view what, std::string_view text) const {
  std::vector<uint8_t> bytes;
  for (std::string_view item; !(item = take_word(text)).empty();) {
    Bytes word = group_bytes(what, item);
    std::ranges::reverse(word);
    while (word.size() > word_size_ && word.back() == 0) word.pop_back();
    if (word.empty() || word.size() > word_size_) {
      throw std::invalid_argument(
          fmt::format("{}: {} is not a hex word of {} bits; put colons, commas or spaces between words", what,
                      spec::quote(item), 8 * word_size_));
    }
    word.resize(word_size_);
    if (big_endian_) std::ranges::reverse(word);
    bytes.insert(bytes.end(), word.begin(), word.end());
  }
  return bytes;
}

// Bytes look like words where they come in several groups, and every group is one word long.
void HexNotation::warn_of_words(std::string_view what, std::string_view text,
                                std::span<const uint8_t> bytes) {
  if (bytes.size() <= word_size_) return;
  std::string example;
  for (std::string_view item; !(item = take_word(text)).empty(); bytes = bytes.subspan(word_size_)) {
    if (spec::without_0x(item).size() != 2 * word_size_) return;
    const std::string typed = spec::to_hex(bytes.first(word_size_)),
                      word = word_text(bytes.first(word_size_));
    if (example.empty() && typed != word) example = fmt::format("{} is the word 0x{}", item, word);
  }
  if (example.empty()) return;
  warned_ = true;
  say(
      fmt::format("warning: {} is read as bytes, and this spec's words are little-endian, so {}. "
                  "Add --words if you mean words, or join the groups if you mean bytes.",
                  what, example));
}

std::string HexNotation::word_text(std::span<const uint8_t> word) const {
  return big_endian_ ? spec::to_hex(word) : spec::to_hex(std::vector<uint8_t>(word.rbegin(), word.rend()));
}

}  // namespace hashjit::cli
