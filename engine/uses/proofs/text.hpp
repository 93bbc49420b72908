// Reads and writes the text of a proof, whose format is in docs/proofs.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "engine/run/hasher.hpp"

namespace hashjit::engine {

// Parts of two refusals, to which the command adds advice of its own.
inline constexpr std::string_view no_end_cause = "the proof was cut short: it has no 'end'";
inline constexpr std::string_view other_spec_cause = "the proof is for ";

// Room for the longest spec, twice over.
inline constexpr size_t max_line_size = 2 * spec::max_text_size;

// Fills some of the buffer, and returns how much: 0 at the end.
using ReadText = std::function<size_t(std::span<char>)>;

// A segment's digests belong to whoever gave it, and last until the next is asked for.
struct ProofSegment {
  uint64_t iterations = 0;
  const uint8_t* checkpoint = nullptr;
  const uint8_t* mixin = nullptr;  // null if it has none
  uint64_t line = 0;
};

// Throws std::invalid_argument that names the line and the cause.
class ProofReader {
 public:
  // Reads as far as the start. The proof must be for the hasher's function. A partial proof may lack its
  // `end`, and its last line is left out if that was cut short.
  ProofReader(const Hasher& hasher, ReadText read, bool partial = false);

  [[nodiscard]] const DigestBytes& start() const { return start_; }

  // Whether `end` has been read.
  [[nodiscard]] bool finished() const { return finished_; }
  // After the last segment: the offset in the text at which a further one would go.
  [[nodiscard]] uint64_t resume_at() const { return resume_at_; }

  // False after `end`, once nothing else is found to follow it, and where a partial proof stops.
  bool next(ProofSegment& segment);
  // The same, but it only checks the digests, and the segment's are not to be read.
  bool skim(ProofSegment& segment);

 private:
  template <bool with_digests>
  bool next_plain(ProofSegment& segment);
  bool next_in_any_form(ProofSegment& segment);
  bool next_raw_line(std::string_view& line);
  bool next_line();
  [[nodiscard]] bool line_was_cut_short() const;
  std::string_view take_word();
  void expect_keyword(std::string_view keyword, std::string_view form);
  void expect_line_end();
  void take_digest(const char* what, DigestBytes& out);
  void read_spec();
  [[noreturn]] void refuse_line(const std::string& cause) const;

  const Hasher& hasher_;
  ReadText read_;
  using Buffer = std::array<char, max_line_size + 1>;
  std::unique_ptr<Buffer> buffer_ = std::make_unique_for_overwrite<Buffer>();
  size_t begin_ = 0, end_ = 0;  // the buffer's unread bytes
  uint64_t buffer_at_ = 0;      // the buffer's offset in the text
  uint64_t resume_at_ = 0;      // the offset of the latest line, up to `end`
  bool partial_;
  bool exhausted_ = false;
  bool lacks_newline_ = false;  // of the latest line
  uint64_t line_number_ = 0;
  std::string_view line_;  // its unread words
  size_t digest_size_;
  DigestBytes start_{}, checkpoint_{}, mixin_{};
  bool has_start_ = false, has_segment_ = false, finished_ = false;
};

std::string proof_header(const Hasher& hasher, const uint8_t* start);
// Room for a count of iterations, a space, a digest and a newline.
using LineRoom = std::array<char, 20 + 2 * spec::max_digest_size + 2>;
std::string_view proof_line(uint64_t iterations, std::span<const uint8_t> checkpoint, LineRoom& room);
inline constexpr std::string_view proof_end = "end\n";

}  // namespace hashjit::engine
