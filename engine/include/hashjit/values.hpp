// The plain values of the C++ interface. Include <hashjit/hashjit.hpp>.
#pragma once

#include <hashjit/hashjit.h>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <ranges>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace hashjit {

// What every failure throws.
class Error : public std::runtime_error {
 public:
  Error(hashjit_status status, const std::string& cause) : std::runtime_error(cause), status_(status) {}
  [[nodiscard]] hashjit_status status() const { return status_; }

 private:
  hashjit_status status_;
};

using Bytes = std::vector<uint8_t>;

namespace detail {

template <class Char>
concept Character = std::same_as<Char, char> || std::same_as<Char, char8_t>;

// All eight low bits if one byte is below the other, and else none.
inline unsigned mask_if_below(unsigned byte, unsigned limit) { return (byte - limit) >> 8 & 0xff; }

inline void write_hex(const uint8_t* bytes, size_t size, char* text) {
  const auto digit = [](unsigned value) {
    return static_cast<char>('0' + value + (mask_if_below(9, value) & ('a' - '0' - 10)));
  };
  for (size_t i = 0; i < size; ++i) {
    text[2 * i] = digit(bytes[i] >> 4);
    text[2 * i + 1] = digit(bytes[i] & 15);
  }
}

}  // namespace detail

// Bytes to read: any contiguous range of one-byte values, or a C string without its final zero.
class View : public std::span<const uint8_t> {
 public:
  View() = default;
  View(const void* data, size_t size) : span(static_cast<const uint8_t*>(data), size) {}
  template <std::convertible_to<const char*> Text>
    requires(!std::is_bounded_array_v<std::remove_reference_t<Text>>)
  View(Text&& text) : View(whole_text(std::forward<Text>(text))) {}
  // A literal, such as "abc" or u8"abc". Its only zero is its last character.
  template <detail::Character Char, size_t size>
  View(const Char (&text)[size])  // NOLINT(modernize-avoid-c-arrays)
      : View(literal_in({reinterpret_cast<const char*>(text), size})) {}
  template <std::ranges::contiguous_range Range>
    requires(sizeof(std::ranges::range_value_t<Range>) == 1 && !std::is_convertible_v<Range, const char*> &&
             !std::is_convertible_v<Range, const char8_t*>)
  View(const Range& range) : View(std::ranges::data(range), std::ranges::size(range)) {}
  // An array of char may hold text or any bytes, and a guess would hash the wrong ones: give its size.
  template <detail::Character Char, size_t size>
  View(Char (&)[size]) = delete;  // NOLINT(modernize-avoid-c-arrays)

 private:
  static std::string_view whole_text(const char* text) {
    if (text == nullptr) throw Error(HASHJIT_BAD_INPUT, "the C string is null");
    return text;
  }
  static std::string_view literal_in(std::string_view array) {
    const size_t end = array.find('\0');
    if (end == array.size() - 1) return array.substr(0, end);
    throw Error(HASHJIT_BAD_INPUT,
                std::string("the array of char has ") +
                    (end == array.npos ? "no zero" : "a zero before its end") +
                    ", so it may not be text: give a size, as in View(array, sizeof array)");
  }
};

// Keys pass through these two, so no branch and no address depends on a digit.
inline std::string to_hex(View bytes) {
  std::string text(2 * bytes.size(), '0');
  detail::write_hex(bytes.data(), bytes.size(), text.data());
  return text;
}

inline Bytes from_hex(std::string_view text) {
  if (text.size() % 2 != 0) throw Error(HASHJIT_BAD_INPUT, "hex text has an odd number of digits");
  Bytes bytes(text.size() / 2);
  size_t good_start = 0;
  unsigned all_good = 1;
  for (size_t i = 0; i < text.size(); ++i) {
    const uint8_t number = text[i] - '0', letter = (text[i] | 0x20) - 'a';
    const unsigned is_number = detail::mask_if_below(number, 10),
                   is_letter = detail::mask_if_below(letter, 6);
    bytes[i / 2] =
        static_cast<uint8_t>(bytes[i / 2] << 4 | (is_number & number) | (is_letter & (letter + 10)));
    all_good &= is_number | is_letter;
    good_start += all_good;
  }
  if (all_good != 0) return bytes;
  throw Error(HASHJIT_BAD_INPUT, "character " + std::to_string(good_start + 1) + " is no hex digit");
}

// A digest, or a state of up to 64 bytes, held without allocating.
class Digest {
 public:
  Digest() = default;
  explicit Digest(size_t size) : size_(size) {
    if (size > bytes_.size()) throw Error(HASHJIT_BAD_INPUT, "a digest has at most 64 bytes");
  }
  explicit Digest(View bytes) : Digest(bytes.size()) { std::ranges::copy(bytes, bytes_.begin()); }

  [[nodiscard]] uint8_t* data() { return bytes_.data(); }
  [[nodiscard]] const uint8_t* data() const { return bytes_.data(); }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] uint8_t* begin() { return data(); }
  [[nodiscard]] uint8_t* end() { return data() + size_; }
  [[nodiscard]] const uint8_t* begin() const { return data(); }
  [[nodiscard]] const uint8_t* end() const { return data() + size_; }
  [[nodiscard]] std::string hex() const { return to_hex({data(), size_}); }

  // Takes the same time wherever the bytes differ, so that it can check an HMAC.
  bool operator==(const Digest& other) const {
    return size_ == other.size_ && hashjit_equal(data(), other.data(), size_) != 0;
  }

 private:
  std::array<uint8_t, HASHJIT_MAX_DIGEST_SIZE> bytes_{};
  size_t size_ = 0;
};

// NOLINTBEGIN(readability-redundant-member-init): `{}` lets designated initialisers leave a field out.
struct Options {
  std::string backend{};  // empty: HASHJIT_BACKEND, else auto
  unsigned lanes = 0;     // the most hashes in flight on a thread; 0 is the planner's choice
  unsigned threads = 1;   // 0 is every core
  bool tuned = false;     // use the plans that `hashjit tune` has saved
  unsigned device = 0;    // for the backend opencl: its place in devices(), from 1; 0 is the first too
  std::string compile{};  // empty or lazy: once the work repays it; eager: on first use
};

// What a layout's jobs read. Each job has its own input and counter, and all share the midstates.
struct Jobs {
  View midstates{};
  View inputs{};
  std::span<const uint64_t> counters{};
};

// A search among `count` counters from `first`. All share the midstates and the input.
struct Search {
  View mask, target;
  View midstates{};
  View input{};
  uint64_t first = 0;
  uint64_t count = UINT64_MAX;
};

struct Argument {
  const char* name;
  View bytes;
};

struct ProofOptions {
  uint64_t max_iterations = 0;  // 0 means 10^13
  // Returns false to cancel. `total` is 0 where it isn't known yet.
  std::function<bool(uint64_t done, uint64_t total)> progress{};
  bool partial = false;        // verify text that has no `end` as far as its last whole line
  bool keep_work = false;      // where `progress` cancels proving, first write a checkpoint
  bool resume = false;         // prove with no header, since the start is the last value of a proof
  double seconds = 0;          // unless 0, proving ends after so long, and its iterations may be 0
  double segment_seconds = 0;  // unless 0, proving also ends any segment that has taken so long
};

// One line of a proof.
struct ProofSegment {
  uint64_t iterations = 0;
  Digest checkpoint{};
  Digest mixin{};  // or empty
};
// NOLINTEND(readability-redundant-member-init)

// A wrong proof is a result, whose figures cover its good start. A malformed one is an Error.
struct [[nodiscard]] ProofResult {
  std::string spec;
  Digest start, end;
  uint64_t iterations = 0;
  uint64_t segments = 0;
  uint64_t bad_segment = 0;  // the first, counted from 1; or 0
  uint64_t bad_line = 0;     // its line in the text; or 0
  bool finished = false;     // whether the proof is good and reaches its `end`
  uint64_t resume_at = 0;    // the bytes of good text before `end`, or before a last line that was cut short

  [[nodiscard]] bool valid() const { return segments != 0 && bad_segment == 0; }
};

// What a proof says of itself, unverified. The fields are those of a ProofResult.
struct ProofClaim {
  Digest start, end;
  uint64_t iterations = 0;
  uint64_t segments = 0;
  bool finished = false;
  uint64_t resume_at = 0;
};

enum class Format : uint8_t { text = HASHJIT_TEXT, json = HASHJIT_JSON };

enum class Tree : uint8_t {
  bitcoin = HASHJIT_TREE_BITCOIN,
  rfc6962 = HASHJIT_TREE_RFC6962,
  ssz = HASHJIT_TREE_SSZ,
  solana = HASHJIT_TREE_SOLANA,
};

// One piece of each message of a batch. A part only points at its bytes and tables.
struct Part : hashjit_part {
  // The same bytes in every message.
  static Part constant(View bytes) { return strided(bytes.data(), bytes.size(), 0); }
  // Pieces of one size, back to back.
  static Part fixed(View data, size_t size) { return strided(data.data(), size, size); }
  // Piece i has `size` bytes at data + i * stride.
  static Part strided(const void* data, size_t size, size_t stride) {
    return {{data, size, stride, nullptr, nullptr, nullptr}};
  }
  // Piece i is data[offsets[i]] up to data[offsets[i + 1]].
  static Part packed(View data, std::span<const uint64_t> offsets) {
    if (!offsets.empty() && offsets.back() > data.size())
      throw Error(HASHJIT_BAD_INPUT, "the last offset is beyond the data");
    return {{data.data(), 0, 0, offsets.data(), nullptr, nullptr}};
  }
  // Piece i has sizes[i] bytes at pointers[i].
  static Part scattered(const void* const* pointers, const size_t* sizes) {
    return {{nullptr, 0, 0, nullptr, pointers, sizes}};
  }
};

// The place for a batch's results.
using Output = hashjit_output;

// Makes an SSZ tree a list: `limit` is in chunks, and `length` in the list's own elements.
using SszList = hashjit_ssz_list;

}  // namespace hashjit
