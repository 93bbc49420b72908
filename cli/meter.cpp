// Draws the line of progress.
#include "cli/meter.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "cli/text.hpp"

namespace hashjit::cli {
namespace {

constexpr double interval = 0.2;

std::string duration(double seconds) {
  if (seconds < 120) return fmt::format("{:.0f} s", seconds);
  if (seconds < 7200) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

Meter::Meter(std::string activity)
    : activity_(std::move(activity)), next_showing_(interval), terminal_(isatty(STDERR_FILENO) != 0) {}

void Meter::show(uint64_t done, uint64_t total) {
  if (!terminal_ || done == 0) return;
  const double now = seconds();
  if (now < next_showing_) return;
  next_showing_ = now + interval;
  const double rate = static_cast<double>(done) / now;
  std::string line = fmt::format("{} hashes, {}", with_commas(done), hash_rate(rate));
  if (total >= done) {
    line = fmt::format("{:.0f}%, {}, {} left", 100 * static_cast<double>(done) / static_cast<double>(total),
                       hash_rate(rate), duration(static_cast<double>(total - done) / rate));
  }
  std::fputs(fmt::format("\r{}: {}\x1b[K", activity_, line).c_str(), stderr);
  visible_ = true;
}

void Meter::clear() {
  if (std::exchange(visible_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace hashjit::cli
