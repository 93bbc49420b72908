// Decides how each kind of file is read, and when it has gone idle.
#include "cli/vdf/proof_feed.hpp"

#include <fcntl.h>

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <string_view>
#include <thread>
#include <utility>

#include "runtime/timer.hpp"
#include "spec/text.hpp"

namespace hashjit::cli {

ProofFeed::ProofFeed(const std::string& path) : file_(path, O_RDONLY) {}

engine::ProofSource ProofFeed::source(bool follow) {
  const auto read_any = [this](std::span<char> buffer) { return read(buffer); };
  if (!file_.is_regular()) return {.read = read_any, .idle = [this] { return pipe_is_idle(); }};
  if (!follow)
    return {.read = read_any, .rewind = [this] { file_.step_back(std::exchange(bytes_read_, 0)); }};
  return {.read = [this](std::span<char> buffer) { return read_whole_lines(buffer); },
          .wait = [] { std::this_thread::sleep_for(std::chrono::milliseconds(100)); }};
}

size_t ProofFeed::read(std::span<char> buffer) {
  const size_t size = file_.read(buffer);
  bytes_read_ += size;
  return size;
}

// Part of a line is left in the file, since a prover who resumes will write another line in its place.
size_t ProofFeed::read_whole_lines(std::span<char> buffer) {
  if (file_.size() < bytes_read_)
    throw std::invalid_argument("the file has shrunk, and lost lines that were read");
  const std::string_view text(buffer.data(), file_.read(buffer));
  size_t size = text.rfind('\n') + 1;
  if (size == 0 && text.size() == buffer.size()) size = text.size();  // The reader refuses so long a line.
  file_.step_back(text.size() - size);
  bytes_read_ += size;
  if (size != 0 || spec::lower_case(spec::trim(text)) != "end") return size;
  // An editor may have saved a finished proof with no last newline.
  buffer[text.size()] = '\n';
  return text.size() + 1;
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
