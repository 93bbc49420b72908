// What the drivers ask of kernels, counted in calls and iterations and not in time.
#include "engine/run/lanes.hpp"

#include "tests/engine/support.hpp"

namespace hashjit::test {
namespace {

// Chains that keep the books on the calls that they are in.
class CountedJobs {
 public:
  explicit CountedJobs(std::vector<uint64_t> lengths) : left(std::move(lengths)), values_(left.size()) {}

  static size_t slots() { return engine::max_slots; }

  uint64_t start(size_t job, codegen::Lane& lane, size_t slot) {
    jobs_.at(slot) = job;
    lane = {.output = values_[job].data()};
    return left[job];
  }

  // Each call has a first lane, which lies lowest.
  void advance(codegen::Lane& lane, size_t slot, uint64_t count) {
    left[jobs_[slot]] -= count;
    if (first_lane_ == nullptr || &lane < first_lane_) first_lane_ = &lane, calls = iterations = 0;
    if (&lane == first_lane_) ++calls, iterations += count;
  }

  static uint64_t resume(codegen::Lane& /*lane*/, size_t /*slot*/) { return 0; }

  std::vector<uint64_t> left;
  uint64_t calls = 0, iterations = 0;

 private:
  std::vector<engine::State> values_;
  std::array<size_t, engine::max_slots> jobs_{};
  const codegen::Lane* first_lane_ = nullptr;
};

struct Books {
  uint64_t calls, iterations;
};

// With only the widest rung and the narrowest, what is best doesn't hang on the planner's finer estimates.
engine::Settings two_rungs(const spec::Spec& md5) {
  engine::Settings settings = engine::settle(md5, "backend=auto");
  static const auto all_plans = settings.kernels.provider.plans;
  settings.kernels.provider.plans = [](const spec::Spec& spec, const codegen::Shape& shape,
                                       const engine::KernelSettings& kernels) {
    std::vector<engine::Choice> rungs = all_plans(spec, shape, kernels);
    if (rungs.size() > 2) rungs.erase(rungs.begin() + 1, rungs.end() - 1);
    return rungs;
  };
  return settings;
}

class Bench {
 public:
  [[nodiscard]] size_t lanes() const { return widest_.lanes(); }

  [[nodiscard]] Books run(const std::vector<uint64_t>& lengths) const {
    CountedJobs jobs(lengths);
    const auto length = [&](size_t job) { return lengths[job]; };
    engine::Call call(hasher_, {.ladder = &ladder_, .jobs = engine::max_lanes});
    run_lanes(call, engine::JobCursor({0, lengths.size()}), jobs, length);
    CHECK(jobs.left == std::vector<uint64_t>(lengths.size()));
    return {jobs.calls, jobs.iterations};
  }

 private:
  spec::Spec spec_ = spec::parse("md5,rounds=16");
  engine::Hasher hasher_{spec_, two_rungs(spec_)};
  const engine::Ladder& ladder_ = hasher_.ladder(engine::Hasher::Use::chain);
  const engine::Kernel& widest_ = ladder_.for_jobs(engine::max_lanes);
};

}  // namespace

TEST_CASE("the time for turns is the least in which the lanes can do the work") {
  const auto time = [](size_t lanes, const std::vector<uint64_t>& left) {
    return engine::time_for_turns(lanes, left);
  };
  CHECK(time(4, {100, 100, 100, 100, 100}) == 125);
  CHECK(time(4, {1, 1, 1, 1, 1}) == 2);
  // The longest have lanes to themselves, and outlast the others.
  CHECK(time(3, {1000, 10, 10, 10}) == 15);
  CHECK(time(3, {1000, 100, 10, 10}) == 20);
  CHECK(time(2, {UINT64_MAX, 5, 6}) == 11);
}

TEST_CASE("one job more than a set of lanes leaves none of them empty") {
  const Bench bench;
  const size_t lanes = bench.lanes();
  CHECK(bench.run(std::vector<uint64_t>(lanes + 1, 1000 * lanes)).iterations == 1000 * (lanes + 1));
  CHECK(bench.run(std::vector<uint64_t>(3 * lanes + 1, 1000 * lanes)).iterations == 1000 * (3 * lanes + 1));
}

TEST_CASE("jobs of like length share calls") {
  const Bench bench;
  if (bench.lanes() < 8) return skip("sorted jobs", "no kernel here has so many lanes that jobs are sorted");
  std::vector<uint64_t> lengths(4 * bench.lanes());
  for (size_t i = 0; i < lengths.size(); ++i) lengths[i] = 20 + 7 * (i % 4);
  const Books books = bench.run(lengths);
  CHECK(books.calls == 4);
  CHECK(books.iterations == 20 + 27 + 34 + 41);
}

}  // namespace hashjit::test
