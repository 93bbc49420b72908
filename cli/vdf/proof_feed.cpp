// Decides how each kind of file is read, and when it has gone idle.
#include "cli/vdf/proof_feed.hpp"

#include <algorithm>
#include <utility>

#include "cli/vdf/vdf.hpp"
#include "runtime/timer.hpp"

namespace hashjit::cli {

ProofFeed::ProofFeed(const std::string& path) : file_(path) {}

engine::ProofSource ProofFeed::source(bool follow, bool partial) {
  engine::ProofSource source{.read = [this](std::span<char> buffer) { return read(buffer); },
                             .partial = partial};
  if (!file_.is_regular()) {
    if (follow) source.read = [this](std::span<char> buffer) { return read_until_stopped(buffer); };
    source.idle = [this] { return pipe_is_idle(); };
  } else if (follow) {
    growing_.emplace(file_);
    source.read = [this](std::span<char> buffer) { return growing_->read(buffer); };
    source.wait = [this] { return growing_->wait(); };
  } else {
    // A file under /proc has text, and yet a size of 0.
    if (const uint64_t size = partial ? file_.size_before_zeros() : 0; size != 0)
      most_bytes_ = size - std::min(size, file_.position());
    source.rewind = [this] { file_.step_back(std::exchange(bytes_read_, 0)); };
  }
  return source;
}

void ProofFeed::require_unchanged() const {
  if (growing_) growing_->require_unchanged();
}

size_t ProofFeed::read(std::span<char> buffer) {
  const size_t size = file_.read(buffer.first(std::min<uint64_t>(buffer.size(), most_bytes_ - bytes_read_)));
  bytes_read_ += size;
  return size;
}

size_t ProofFeed::read_until_stopped(std::span<char> buffer) {
  for (bool readable = false; !readable; stop_checking_if_asked()) readable = file_.readable_within(0.1);
  return read(buffer);
}

// A short wait keeps a fast writer's segments together, so that they fill the lanes. The waits add up, or a
// steady trickle would never count as idle.
bool ProofFeed::pipe_is_idle() {
  constexpr double patience = 0.05;
  const runtime::Timer timer;
  const bool idle = !file_.readable_within(std::max(0.0, patience - seconds_waited_));
  seconds_waited_ = idle ? 0 : seconds_waited_ + timer.seconds();
  return idle;
}

}  // namespace hashjit::cli
