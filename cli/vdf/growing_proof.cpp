// A prover who resumes writes over `end`, and over a line that was cut short. So only the whole lines before
// `end` are given as they come, and `end` itself once all before it is checked and no prover holds the lock.
#include "cli/vdf/growing_proof.hpp"

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <string_view>
#include <thread>

#include "cli/vdf/vdf.hpp"
#include "engine/uses/proofs/text.hpp"
#include "spec/text.hpp"

namespace hashjit::cli {
namespace {

constexpr size_t bytes_remembered = 256;

// The offset of the line `end`, or npos. No segment has an `n`, so the search passes over them quickly.
size_t find_end_line(std::string_view text) {
  text = text.substr(0, text.find('\0'));
  size_t first = std::string_view::npos;
  for (const char letter : {'n', 'N'}) {
    for (size_t at = text.find(letter); at < first; at = text.find(letter, text.find('\n', at))) {
      const size_t line = text.rfind('\n', at) + 1;
      if (spec::lower_case(spec::trim(text.substr(line, text.find('\n', at) - line))) == "end") first = line;
    }
  }
  return first;
}

[[noreturn]] void refuse_rewritten_file() {
  throw std::invalid_argument("the file was rewritten, and no longer holds the lines that were checked");
}

}  // namespace

GrowingProof::GrowingProof(Descriptor& file) : file_(file), begin_(file.position()), offset_(begin_) {}

size_t GrowingProof::read(std::span<char> buffer) {
  if (final_size_)
    return file_.read(buffer.first(std::min<uint64_t>(buffer.size(), *final_size_ - file_.position())));
  stop_checking_if_asked();
  const std::string_view text(buffer.data(), file_.read(buffer));
  require_same_ending();
  const size_t end_line = find_end_line(text);
  at_end_ = end_line == 0;
  size_t size = std::min(text.rfind('\n') + 1, end_line);
  // The reader refuses a line that fills the buffer. Zero bytes are left for a prover to take away.
  if (size == 0 && !at_end_ && text.size() == buffer.size() && file_.size_before_zeros() >= file_.position())
    size = text.size();
  file_.step_back(text.size() - size);
  if (size == 0) return 0;
  offset_ += size;
  given_.update(text.substr(0, size));
  last_bytes_ = text.substr(0, size).substr(size - std::min(size, bytes_remembered));
  return size;
}

bool GrowingProof::wait() {
  if (final_size_) return false;
  if (at_end_ && !file_.is_locked()) {
    // A prover may have come and gone since the last read.
    if (find_end_line(file_.read_at(offset_, engine::max_line_size)) == 0)
      final_size_ = std::max(offset_, file_.size_before_zeros());
  } else {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  return true;
}

// Comparing only the last bytes is cheap enough for every read.
void GrowingProof::require_same_ending() const {
  if (file_.was_replaced())
    throw std::invalid_argument("the file was replaced or deleted while it was followed");
  if (file_.read_at(offset_ - last_bytes_.size(), last_bytes_.size()) != last_bytes_) refuse_rewritten_file();
}

void GrowingProof::require_unchanged() const {
  require_same_ending();
  constexpr uint64_t piece = 1 << 16;
  Stream found = fingerprint_.stream();
  for (uint64_t at = begin_; at < offset_; at += piece)
    found.update(file_.read_at(at, std::min(piece, offset_ - at)));
  if (found.digest() != given_.digest()) refuse_rewritten_file();
}

}  // namespace hashjit::cli
