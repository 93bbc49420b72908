// Reads proofs as people save them, in a buffer of one line, and writes them.
#include "engine/uses/proofs/text.hpp"

#include <charconv>
#include <cstring>
#include <hashjit/values.hpp>
#include <stdexcept>
#include <utility>

#include "engine/uses/proofs/hex.hpp"
#include "spec/hints.hpp"
#include "spec/text.hpp"

namespace hashjit::engine {

ProofReader::ProofReader(const Hasher& hasher, ReadText read, bool partial)
    : hasher_(hasher), read_(std::move(read)), partial_(partial), digest_size_(hasher.spec().digest_size()) {
  expect_keyword("hashjit-proof", "hashjit-proof 1");
  if (const std::string_view version = take_word(); version != "1") {
    refuse_line("the proof has version " + spec::quote(version) + ", and this release reads version 1");
  }
  expect_line_end();
  expect_keyword("spec", "spec SPEC");
  read_spec();
  expect_keyword("start", "start HEX");
  take_digest("the start", start_);
  expect_line_end();
  has_start_ = true;
}

// A short cut for a segment as programs write it: in the buffer already, with one space between its words. It
// leaves any other line unread, and so never has to say what is wrong with one.
template <bool with_digests>
bool ProofReader::next_plain(ProofSegment& segment) {
  constexpr size_t most_digits = 19;  // More might overflow.
  const size_t word = 1 + 2 * digest_size_, longest_line = most_digits + 2 * word + 2;
  if (end_ - begin_ < longest_line || digest_size_ < hex_chunk_bytes) return false;
  const char* const first = buffer_->data() + begin_;
  const char* at = first;
  uint64_t iterations = 0;
  for (; at != first + most_digits && *at >= '0' && *at <= '9'; ++at)
    iterations = 10 * iterations + (*at - '0');
  const auto take = [&](DigestBytes& digest) {
    const char* const space = std::exchange(at, at + word);
    return *space == ' ' && read_hex_chunks(space + 1, digest_size_, with_digests ? digest.data() : nullptr);
  };
  if (at == first || !take(checkpoint_)) return false;
  const bool mixed = *at == ' ';
  if (mixed && (iterations == 0 || !take(mixin_))) return false;
  if (*at == '\r') ++at;
  if (*at != '\n') return false;

  begin_ += at + 1 - first;
  segment = {iterations, checkpoint_.data(), mixed ? mixin_.data() : nullptr, ++line_number_};
  has_segment_ = true;
  return true;
}

bool ProofReader::next(ProofSegment& segment) {
  return next_plain<true>(segment) || next_in_any_form(segment);
}
bool ProofReader::skim(ProofSegment& segment) {
  return next_plain<false>(segment) || next_in_any_form(segment);
}

[[gnu::noinline]] bool ProofReader::next_in_any_form(ProofSegment& segment) {
  if (!next_line()) {
    if (partial_) return false;
    refuse_line(std::string(no_end_cause));
  }
  const std::string_view first = take_word();
  const auto iterations = spec::from_decimal(first);
  if (!iterations) {
    if (spec::lower_case(first) != "end") {
      refuse_line("expected a number of iterations below 2^64, or 'end', not " + spec::quote(first));
    }
    expect_line_end();
    if (!has_segment_) refuse_line("the proof has no segment");
    finished_ = true;
    if (next_line()) refuse_line("there is text after 'end': " + spec::quote(line_));
    return false;
  }
  take_digest("the checkpoint", checkpoint_);
  const bool mixed = !line_.empty();
  if (mixed) take_digest("the mixin", mixin_);
  expect_line_end();
  if (mixed && *iterations == 0) refuse_line("a mixin needs at least one iteration");
  segment = {*iterations, checkpoint_.data(), mixed ? mixin_.data() : nullptr, line_number_};
  has_segment_ = true;
  return true;
}

bool ProofReader::next_raw_line(std::string_view& line) {
  for (size_t searched = 0;;) {
    const std::string_view unread(buffer_->data() + begin_, end_ - begin_);
    const size_t newline = unread.find('\n', searched);
    if (newline != std::string_view::npos || exhausted_ || unread.size() > max_line_size) {
      line = unread.substr(0, newline);
      lacks_newline_ = newline == std::string_view::npos;
      if (!finished_) resume_at_ = buffer_at_ + begin_;
      begin_ = std::min(begin_ + line.size() + 1, end_);
      return !unread.empty();
    }
    if (begin_ != 0) std::memmove(buffer_->data(), unread.data(), unread.size());
    buffer_at_ += std::exchange(begin_, 0);
    searched = end_ = unread.size();
    const size_t size = read_(std::span(*buffer_).subspan(end_));
    exhausted_ = size == 0;
    end_ += size;
  }
}

// Skips blank lines and comments.
bool ProofReader::next_line() {
  for (std::string_view line; next_raw_line(line);) {
    const bool too_long = line.size() > max_line_size;
    try {
      if (++line_number_ == 1) line = spec::without_bom(line);
    } catch (const std::invalid_argument& error) {
      refuse_line(error.what());
    }
    if (line.find('\0') != std::string_view::npos) {
      refuse_line(has_start_ ? "a zero byte, as a power failure may leave"
                             : "a zero byte: the proof is binary or UTF-16, not UTF-8");
    }
    line_ = spec::trim(line);
    if (line_.find('\r') != std::string_view::npos) refuse_line("a lone CR: lines must end in LF or CRLF");
    if (too_long) refuse_line("the line is longer than " + std::to_string(max_line_size / 1024) + " KiB");
    if (partial_ && line_was_cut_short()) return false;
    if (!line_.empty() && line_.front() != '#') return true;
  }
  return false;
}

// A segment with no newline may look whole and yet have lost its mixin. Text that could begin no line is
// left to be refused, so that a prover who resumes doesn't write over it.
bool ProofReader::line_was_cut_short() const {
  if (!lacks_newline_ || finished_) return false;
  const std::string text = spec::lower_case(line_);
  return !has_start_ || text.starts_with('#') || text == "en" ||
         text.find_first_not_of("0123456789abcdefx \t") == std::string::npos;
}

std::string_view ProofReader::take_word() {
  size_t size = 0;
  while (size < line_.size() && line_[size] != ' ' && line_[size] != '\t') ++size;
  const std::string_view word = line_.substr(0, size);
  line_ = spec::trim(line_.substr(size));
  return word;
}

void ProofReader::expect_keyword(std::string_view keyword, std::string_view form) {
  if (!next_line()) {
    if (line_number_ == 0) throw std::invalid_argument("the proof is empty");
    refuse_line("the proof was cut short: it has no " + spec::quote(form));
  }
  const std::string_view whole = line_;
  if (spec::lower_case(take_word()) != keyword)
    refuse_line("expected " + spec::quote(form) + ", not " + spec::quote(whole));
}

void ProofReader::expect_line_end() {
  if (!line_.empty()) refuse_line("expected the end of the line, not " + spec::quote(line_));
}

void ProofReader::take_digest(const char* what, DigestBytes& out) {
  const std::string_view word = take_word();
  if (word.empty()) refuse_line(std::string(what) + " is missing");
  if (word.front() == '#') refuse_line("a comment needs a line of its own");
  try {
    spec::from_hex(word, std::span(out).first(digest_size_));
  } catch (const std::invalid_argument& error) {
    refuse_line(std::string(what) + ": " + error.what());
  }
}

void ProofReader::read_spec() {
  const std::string lowered = spec::lower_case(line_);
  if (lowered == hasher_.text()) return;
  const std::string mismatch =
      std::string(other_spec_cause) + spec::quote(line_) + ", not for " + spec::quote(hasher_.text());
  if (lowered.starts_with(spec::program_prefix)) refuse_line(mismatch + std::string(spec::program_hint));
  spec::Spec claimed;
  try {
    claimed = spec::parse(line_);
  } catch (const std::invalid_argument& error) {
    refuse_line(std::string("the spec: ") + error.what());
  }
  if (!spec::same_function(claimed, hasher_.spec())) refuse_line(mismatch);
}

void ProofReader::refuse_line(const std::string& cause) const {
  throw std::invalid_argument("line " + std::to_string(line_number_) + ": " + cause);
}

std::string proof_header(const Hasher& hasher, const uint8_t* start) {
  return "hashjit-proof 1\nspec " + hasher.text() + "\nstart " +
         spec::to_hex({start, hasher.spec().digest_size()}) + "\n";
}

std::string_view proof_line(uint64_t iterations, std::span<const uint8_t> checkpoint, LineRoom& room) {
  char* end = std::to_chars(room.begin(), room.end(), iterations).ptr;
  *end++ = ' ';
  detail::write_hex(checkpoint.data(), checkpoint.size(), end);
  end += 2 * checkpoint.size();
  *end++ = '\n';
  return {room.data(), end};
}

}  // namespace hashjit::engine
