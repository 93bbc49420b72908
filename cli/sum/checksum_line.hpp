// The lines of a checksum list, written and read as GNU coreutils 9.1 does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/sum/algorithm.hpp"

namespace hashjit::cli {

struct LineStyle {
  std::string tag;  // empty for `DIGEST  NAME`
  bool binary = false;
  bool zero = false;
};
// A line's text before its digest, and after it.
std::pair<std::string, std::string> around_digest(const LineStyle& style, std::string_view name);
std::string checksum_line(const LineStyle& style, std::span<const uint8_t> digest, std::string_view name);

// The name in a line that starts with a backslash. Empty where an escape is unknown.
std::optional<std::string> unescape(std::string_view text);

// `NAME: VERDICT`, as checking prints it.
std::string verdict_line(std::string_view name, std::string_view verdict);

// For a listed name that no file has: how the list may have spoilt it, as the end of a message. Or empty.
std::string_view missing_file_hint(std::string_view name);

// Whether the text is an even number of hex digits.
bool is_hex_bytes(std::string_view text);

// Whether a line could be part of a signature's base64, and isn't a digest in hex.
bool resembles_signature(std::string_view line);

struct Checksum {
  std::vector<uint8_t> digest;
  std::string name;
};

class ChecksumReader {
 public:
  ChecksumReader(const Algorithm& algorithm, bool through_link)
      : algorithm_(algorithm), through_link_(through_link) {}

  // Takes a line without its ending. Empty where it is improperly formatted.
  std::optional<Checksum> read(std::string_view line);

  // Whether an improperly formatted line seems to be a checksum of any hash, whole or damaged, and not prose.
  // A line with no ending may have been cut short, so less is enough there.
  [[nodiscard]] bool resembles_checksum(std::string_view line, bool has_ending) const;

  // What to tell the user about such a line.
  [[nodiscard]] std::string hint(std::string_view line) const;

 private:
  [[nodiscard]] std::optional<Checksum> read_tagged(std::string_view tag, std::string_view rest) const;
  std::optional<Checksum> read_plain(std::string_view hex, std::string_view rest);
  [[nodiscard]] bool fits_untagged(std::string_view hex) const;

  const Algorithm& algorithm_;
  bool through_link_;
  // Whether a space or a star stands before each name. The first plain line decides for the whole run, so
  // that a name that begins with one can't be read in two ways.
  std::optional<bool> has_mode_;
};

}  // namespace hashjit::cli
