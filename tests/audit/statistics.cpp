// The t-test on samples whose answer is known. Nothing here depends on how long anything takes.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "codegen/audit/timing.hpp"
#include "tests/support/bytes.hpp"

namespace {

using namespace hashjit;
using namespace hashjit::audit;

std::vector<Sample> samples_of(const std::vector<double>& fixed, const std::vector<double>& random) {
  std::vector<Sample> samples;
  for (const double time : fixed) samples.push_back({false, time});
  for (const double time : random) samples.push_back({true, time});
  return samples;
}

// Times of 100 to 120, of which one in a hundred is interrupted.
std::vector<Sample> noisy_samples(double leak) {
  test::Random random(3);
  std::vector<Sample> samples(20000);
  for (Sample& sample : samples) {
    sample.random = random.one_in(2);
    sample.time =
        random.between(10000, 12000) / 100.0 + (sample.random ? leak : 0) + (random.one_in(100) ? 1e6 : 0);
  }
  return samples;
}

}  // namespace

TEST_CASE("Welch's t matches its definition") {
  // Means of 3 and 8, and variances of 2.5 and 16.
  const std::vector<Sample> samples = samples_of({1, 2, 3, 4, 5}, {4, 8, 12});
  CHECK(welch_t(samples, 12) == doctest::Approx(5 / std::sqrt(2.5 / 5 + 16.0 / 3)));
  CHECK(welch_t(samples, 8) == doctest::Approx(3 / std::sqrt(2.5 / 5 + 8.0 / 2)));
  CHECK(welch_t(samples_of({1e9 + 4, 1e9 + 8, 1e9 + 12}, {1e9 + 1, 1e9 + 3}), 2e9) ==
        doctest::Approx(-6 / std::sqrt(16.0 / 3 + 2.0 / 2)));
}

TEST_CASE("too few samples and a coarse clock give an answer") {
  CHECK(largest_t({}) == 0);
  CHECK(largest_t(samples_of({1, 2, 3}, {9})) == 0);
  CHECK(largest_t(samples_of({5, 5}, {5, 5})) == 0);
  CHECK(largest_t(samples_of({5, 5}, {6, 6})) > leak_threshold);
}

TEST_CASE("a leak of 2% shows through interruptions that hide it from the plain test") {
  CHECK(std::abs(welch_t(noisy_samples(2), 1e9)) < 4.5);
  CHECK(largest_t(noisy_samples(2)) > leak_threshold);
  CHECK(largest_t(noisy_samples(-2)) > leak_threshold);
  CHECK(largest_t(noisy_samples(0)) < 4.5);
}

TEST_CASE("a timed kernel gets zeros or fresh random bytes, in every field of every lane") {
  static std::multiset<test::Bytes> seen;
  const auto record = [](const codegen::Lane* lanes, uint64_t /*count*/) {
    const codegen::Lane& lane = lanes[1];
    for (const uint8_t* field : std::initializer_list<const uint8_t*>{
             lane.state, lane.input, reinterpret_cast<const uint8_t*>(lane.counter), lane.output})
      seen.emplace(field, field + 8);
    std::fill_n(lane.output, 8, 1);
  };
  time_kernel(record, 2, {8, 8, 8}, 2000);
  const size_t zeros = seen.count(test::Bytes(8));
  CHECK(zeros > seen.size() * 4 / 10);
  CHECK(zeros < seen.size() * 6 / 10);
  CHECK(std::set(seen.begin(), seen.end()).size() == seen.size() - zeros + 1);
}
