#include "cli/sum/read_ahead.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

namespace hashjit::cli {

ReadAhead::ReadAhead(Descriptor& file, size_t piece_size)
    : file_(file), own_(piece_size), given_(file.position()) {
  for (Piece& piece : ahead_) piece.bytes.resize(piece_size);
  try {
    reader_ = std::jthread([this] { read_ahead(); });
  } catch (const std::system_error&) {
    // With no thread, `next` reads every piece.
  }
}

ReadAhead::~ReadAhead() {
  const std::lock_guard lock(mutex_);
  is_stopped_ = true;
  piece_given_.notify_one();
}

std::span<const char> ReadAhead::next() {
  std::unique_lock lock(mutex_);
  const uint64_t start = std::exchange(given_, given_ + own_.size());
  const auto* const ready = std::ranges::find(ahead_, given_, &Piece::end);
  lock.unlock();
  piece_given_.notify_one();
  if (ready != ahead_.end()) return ready->bytes;
  const size_t size = file_.fill_at(start, own_);
  if (size < own_.size()) file_.seek(start + size);
  return {own_.data(), size};
}

// The file's end and any error are left for `next` to find.
void ReadAhead::read_ahead() try {
  std::unique_lock lock(mutex_);
  for (uint64_t start = 0;; start += own_.size()) {
    Piece& oldest = *std::ranges::min_element(ahead_, {}, &Piece::end);
    piece_given_.wait(lock, [&] { return oldest.end < given_ || is_stopped_; });
    if (is_stopped_) return;
    start = std::max(start, given_);
    lock.unlock();
    if (file_.fill_at(start, oldest.bytes) < own_.size()) return;
    lock.lock();
    oldest.end = start + own_.size();
  }
} catch (const std::system_error&) {
}

}  // namespace hashjit::cli
