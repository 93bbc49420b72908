// Hex arguments hold a hash's states, blocks and digests: as bytes, or with --words, as words.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spec/spec.hpp"

namespace hashjit::cli {

// The hex that an argument gives, and what messages call it.
struct HexArgument {
  std::string what, text;
};

// An argument is hex itself, `-` for standard input, or the name of a file of hex. Brackets around it, and
// what typesetting has put in, are taken out.
HexArgument hex_argument(std::string_view what, const std::string& argument);

class HexNotation {
 public:
  HexNotation(const spec::Spec& spec, bool words);

  // Lets hex be as papers print it, even without --words. To be called on every argument before any is read:
  // where one is a list of words that can't be bytes, every list of words is read as words. As bytes, an
  // argument would have `size` of them, or else whole blocks.
  void allow_lists(const HexArgument& argument, std::optional<size_t> size = {});

  // Throws std::invalid_argument that names `what`, also where `size` is given in bytes and isn't met. Warns
  // on standard error, once, of bytes that look like words and would mean something else as words.
  std::vector<uint8_t> read(std::string_view what, std::string_view text, std::optional<size_t> size = {});

  // As `read`, for one or more whole blocks.
  std::vector<uint8_t> read_blocks(std::string_view what, std::string_view text);

  // Gives text that `read` takes back.
  [[nodiscard]] std::string write(std::span<const uint8_t> bytes) const;

 private:
  [[nodiscard]] bool reads_words(std::string_view text) const;
  [[nodiscard]] std::vector<uint8_t> read_bytes(std::string_view what, std::string_view text) const;
  [[nodiscard]] std::vector<uint8_t> read_words(std::string_view what, std::string_view text) const;
  void warn_of_words(std::string_view what, std::string_view text, std::span<const uint8_t> bytes);
  [[nodiscard]] std::string word_text(std::span<const uint8_t> word) const;

  size_t word_size_;
  size_t block_size_;
  bool big_endian_;
  bool words_;
  bool allows_lists_ = false;
  bool lists_are_words_ = false;
  bool warned_ = false;
};

}  // namespace hashjit::cli
