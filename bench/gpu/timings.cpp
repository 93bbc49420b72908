#include "bench/gpu/timings.hpp"

#include <array>
#include <cstdio>
#include <functional>
#include <stdexcept>

#include "bench/gpu/checks.hpp"
#include "runtime/timer.hpp"

namespace hashjit::gpu {
namespace {

using runtime::Timer;

std::string figure(double value, const std::string& unit) {
  std::array<char, 32> digits{};
  std::snprintf(digits.data(), digits.size(), "%.3g ", value);
  return digits.data() + unit;
}

double seconds_of(const std::function<void()>& call) {
  const Timer timer;
  call();
  return timer.seconds();
}

// `time` gives the seconds for so many jobs. Each size runs twice, since the first call may compile.
double best_rate(double seconds, size_t most_jobs, const std::function<double(size_t jobs)>& time) {
  for (size_t jobs = size_t{1} << 16;; jobs *= 4) {
    const double taken = std::min(time(jobs), time(jobs));
    if (taken > seconds / 3 || 4 * jobs > most_jobs) return static_cast<double>(jobs) / taken;
  }
}

}  // namespace

// So many chains go in several pieces, which the checks are too small for. A few are compared with the CPU's.
std::string time_chains(const Hash& hash, const Hash& cpu, double seconds) {
  constexpr size_t most_chains = size_t{1} << 18, least_iterations = 256;
  const auto time = [&](size_t hashes) {
    const size_t chains = std::min(hashes / least_iterations, most_chains), size = hash.digest_size();
    const Bytes starts = varied_bytes(chains * size);
    Bytes values = starts;
    const std::vector<uint64_t> iterations(chains, hashes / chains);
    const double taken = seconds_of([&] { hash.chain(values, iterations); });
    for (const size_t job : {size_t{0}, chains / 2, chains - 1}) {
      if (cpu.chain(View(starts).subspan(job * size, size), iterations[job]) !=
          Digest(View(values).subspan(job * size, size)))
        throw std::runtime_error("chain " + std::to_string(job) + " of " + std::to_string(chains) +
                                 " is wrong");
    }
    return taken;
  };
  return figure(1e-9 * best_rate(seconds, SIZE_MAX, time), "GH/s");
}

// No counter matches 64 bits in so short a time.
std::string time_search(const Hash& hash, double seconds) {
  const Layout layout = hash.layout("input=8,counter=8");
  Bytes mask(hash.digest_size());
  std::fill_n(mask.begin(), std::min<size_t>(8, mask.size()), 0xFF);
  const Bytes target = varied_bytes(mask.size()), input = varied_bytes(8);
  return figure(
      1e-9 *
          best_rate(seconds, SIZE_MAX,
                    [&](size_t count) {
                      return seconds_of([&] {
                        if (layout.search({.mask = mask, .target = target, .input = input, .count = count}))
                          throw std::runtime_error("the search that is timed found a match, and ended early");
                      });
                    }),
      "GH/s");
}

std::string time_batch(const Hash& hash, size_t message_size, double seconds) {
  constexpr size_t most_bytes = size_t{1} << 28;
  return figure(
      1e-9 * static_cast<double>(message_size) *
          best_rate(seconds, most_bytes / message_size,
                    [&](size_t count) {
                      const Bytes messages(count * message_size, 1);
                      Bytes digests(count * hash.digest_size(), 1);
                      return seconds_of([&] { hash.digest_fixed(messages, message_size, digests); });
                    }),
      "GB/s");
}

MmxBlock::MmxBlock(const Hash& cpu, double most_seconds) : start_(cpu("start")) {
  constexpr uint64_t whole_block = 3000, iterations = 250'000;
  const Timer timer;
  for (Digest value = start_;
       segments_.empty() || (segments_.size() < whole_block && timer.seconds() < most_seconds);)
    segments_.push_back({iterations, value = cpu.chain(value, iterations)});
}

std::string MmxBlock::time_verifying(const Hash& hash, double most_seconds) const {
  const std::string size = std::to_string(segments_.size()) + " of 3000 segments: ";
  const Timer timer;
  try {
    const auto in_time = [&](uint64_t /*done*/, uint64_t /*total*/) {
      return timer.seconds() < most_seconds;
    };
    if (!hash.verify_segments(start_, segments_, {.progress = in_time}).valid())
      throw std::runtime_error("the device calls a right block wrong");
  } catch (const Error& error) {
    if (error.status() != HASHJIT_CANCELLED) throw;
    return size + "stopped after " + figure(timer.seconds(), "s");
  }
  return size + figure(timer.seconds(), "s");
}

}  // namespace hashjit::gpu
