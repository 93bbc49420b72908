// Draws the line of progress.
#include "cli/meter.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <utility>

#include "cli/text.hpp"
#include "runtime/command/file.hpp"
#include "runtime/command/process.hpp"
#include "runtime/process.hpp"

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
bool can_draw() { return runtime::is_terminal(stderr) && runtime::environment_variable("TERM") != "dumb"; }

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
  // A job in the background would write over the shell's prompt, or be stopped for trying.
  visible_ = !runtime::is_in_background();
  if (!visible_) return;
  runtime::redraw_line(describe(done, total));
  ever_shown_ = true;
}

void Meter::finish(uint64_t done) {
  clear();
  if (log_ || (ever_shown_ && !runtime::is_in_background()))
    std::fputs((describe(done, 0) + "\n").c_str(), stderr);
}

void Meter::clear() {
  if (std::exchange(visible_, false)) runtime::redraw_line("");
}

void Meter::make_room() {
  if (!visible_) return;
  const auto output = runtime::status_of(runtime::handle_of(stdout));
  if (!output || output->kind != runtime::FileKind::regular) clear();
}

}  // namespace hashjit::cli
