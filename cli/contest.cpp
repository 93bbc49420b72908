// Noise only ever adds time, so a kernel's time is the best of many short samples, taken in turn with the
// others'. The best of many candidates may have been lucky, so the leaders are timed afresh.
//
// Other work on the core slows some plans more than others, and so can crown the wrong one. A final counts
// only if its samples are steady, and is run again where they aren't.
#include "cli/contest.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "engine/errors.hpp"
#include "engine/kernels/check.hpp"
#include "engine/kernels/lane_buffers.hpp"
#include "engine/kernels/lane_room.hpp"
#include "runtime/timer.hpp"

namespace hashjit::cli {
namespace {

constexpr size_t finalists = 4;
constexpr int most_finals = 3;
constexpr double clear_gain = 1.015;
constexpr size_t rounds_in_a_sample = 65536;  // of all lanes: some tens of microseconds

// Buffers for any kernel. Kernels take constant time, so what the buffers hold doesn't matter.
class Workbench {
 public:
  Workbench(const spec::Spec& spec, const codegen::Shape& shape) : spec_(spec), shape_(shape) {}

  double sample(const engine::Generated& code, size_t lane_count) {
    const size_t blocks = codegen::block_count(spec_, shape_);
    const size_t count =
        engine::least_count(spec_, shape_) - 1 +
        std::clamp<size_t>(rounds_in_a_sample / (spec_.rounds * blocks * lane_count), 8, 1024);
    const std::vector<codegen::Lane> lanes =
        buffers_.try_emplace(lane_count, spec_, shape_, lane_count, count, /*spread=*/true)
            .first->second.lanes();

    engine::call_generated(code.function, lanes.data(), count);  // warms the caches
    const runtime::Timer timer;
    engine::call_generated(code.function, lanes.data(), count);
    return timer.seconds() / static_cast<double>(count * blocks * lane_count);
  }

 private:
  const spec::Spec& spec_;
  const codegen::Shape& shape_;
  std::map<size_t, engine::LaneBuffers> buffers_;  // by the number of lanes
};

struct Runner {
  Timed timed;
  engine::Generated code;
  std::vector<double> samples = {};
};

// Leaves the default plan first, and the others from the fastest down.
void race(std::vector<Runner>& runners, Workbench& bench, double seconds) {
  constexpr int least_passes = 3;
  for (Runner& runner : runners) runner.samples.clear();
  const runtime::Timer timer;
  for (int pass = 0; pass < least_passes || timer.seconds() < seconds; ++pass) {
    for (auto& [timed, code, samples] : runners)
      samples.push_back(bench.sample(code, timed.choice.plan.lanes()));
  }
  for (Runner& runner : runners) runner.timed.seconds = std::ranges::min(runner.samples);
  std::ranges::sort(runners.begin() + 1, runners.end(), {},
                    [](const Runner& runner) { return runner.timed.seconds; });
}

}  // namespace

bool is_steady(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples[samples.size() / 2] <= 1.06 * samples[0];
}

Contest hold_contest(const spec::Spec& spec, const codegen::Shape& shape,
                     const engine::KernelSettings& settings, unsigned most_lanes, double seconds) {
  const runtime::Timer timer;
  const std::vector<engine::Choice> choices =
      codegen::candidates(spec, shape, settings.machine, settings.backend,
                          engine::lanes_within_room(spec, most_lanes != 0 ? most_lanes : engine::max_lanes));
  Contest contest;
  contest.candidates = choices.size();
  std::vector<Runner> runners;
  for (const engine::Choice& choice : choices) {
    if (runners.size() > 1 && timer.seconds() > 0.7 * seconds) break;
    engine::Generated code =
        settings.provider.generate(spec, shape, choice, {.wipe = shape.kind == codegen::Shape::Kind::pbkdf2});
    if (engine::agrees_with_portable(spec, shape, code.function, choice.plan.lanes())) {
      runners.push_back({{choice}, std::move(code)});
      continue;
    }
    contest.faults.push_back("the " + to_string(shape) + " kernel for " + to_string(choice.plan) +
                             " disagrees with the portable implementation");
    if (runners.empty()) throw engine::CheckFailed(contest.faults.back());
  }
  contest.timed = runners.size();

  Workbench bench(spec, shape);
  const double each = std::max(seconds - timer.seconds(), 0.3 * seconds) / 2;
  race(runners, bench, each);
  runners.resize(std::min(runners.size(), 1 + finalists));
  const auto leaders = std::span(runners).first(std::min<size_t>(runners.size(), 2));
  contest.disturbed = true;
  for (int final = 0; final < most_finals && contest.disturbed; ++final) {
    race(runners, bench, each);
    contest.disturbed = !std::ranges::all_of(leaders, is_steady, &Runner::samples);
  }
  contest.standing = runners[0].timed;
  const bool beaten =
      !contest.disturbed && leaders.back().timed.seconds * clear_gain < contest.standing.seconds;
  contest.winner = runners[beaten ? 1 : 0].timed;
  return contest;
}

}  // namespace hashjit::cli
