// Draws the line of progress.
#include "cli/meter.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

#include "cli/text.hpp"

namespace hashjit::cli {
namespace {

constexpr double interval = 0.2, log_interval = 10;

std::string duration(double seconds) {
  if (seconds < 10) return fmt::format("{:.1f} s", seconds);
  if (seconds < 120) return fmt::format("{:.0f} s", seconds);
  if (seconds < 7200) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

// A dumb terminal can't wipe a line.
bool can_draw() {
  const char* kind = secure_getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

// A job in the background would write over the shell's prompt, or be stopped for trying.
bool in_background() {
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

}  // namespace

Meter::Meter(std::string activity, Unit unit)
    : activity_(std::move(activity)), unit_(unit), next_showing_(interval), terminal_(can_draw()) {}

std::string Meter::describe(uint64_t done, uint64_t total) const {
  constexpr uint64_t megabyte = 1'000'000;
  const double now = seconds(), rate = static_cast<double>(done - done_before_) / now;
  const bool has_total = total != 0 && total >= done;
  std::string line = activity_ + ": ";
  if (has_total)
    line += fmt::format("{:.0f}%, ", 100 * static_cast<double>(done) / static_cast<double>(total));
  if (unit_ == Unit::hashes) {
    line += fmt::format("{} hashes, {}, {}", with_commas(done), duration(now), hash_rate(rate));
  } else {
    if (!has_total) line += with_commas(done / megabyte) + " MB, ";
    line += fmt::format("{:.1f} MB/s", rate / megabyte);
  }
  if (has_total) line += fmt::format(", {} left", duration(static_cast<double>(total - done) / rate));
  return line;
}

void Meter::show(uint64_t done, uint64_t total) {
  if (done == done_before_ || !due()) return;
  next_showing_ = seconds() + (terminal_ ? interval : log_interval);
  if (!terminal_) {
    std::fputs((describe(done, total) + "\n").c_str(), stderr);
    return;
  }
  visible_ = !in_background();
  if (!visible_) return;
  std::fputs(fmt::format("\r{}\x1b[K", describe(done, total)).c_str(), stderr);
  ever_shown_ = true;
}

void Meter::finish(uint64_t done) {
  clear();
  if (log_ || (ever_shown_ && !in_background())) std::fputs((describe(done, 0) + "\n").c_str(), stderr);
}

void Meter::clear() {
  if (std::exchange(visible_, false)) std::fputs("\r\x1b[K", stderr);
}

void Meter::make_room() {
  struct stat output{};
  if (visible_ && (fstat(STDOUT_FILENO, &output) != 0 || !S_ISREG(output.st_mode))) clear();
}

}  // namespace hashjit::cli
