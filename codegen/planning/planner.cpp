// A backend offers a few *forms*: pairs of units, at a width. The compiler profiles each form once, from the
// hash's own IR, and the profile gives an estimate for any number of copies. The planner sorts the results by
// their lanes, and keeps as a rung each one that is clearly cheaper for a lane than the rung below. So it
// knows no hash by name and no core but by its model.
#include "codegen/planning/planner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <optional>
#include <ranges>
#include <utility>

#include "codegen/abilities.hpp"
#include "codegen/analysis/compression.hpp"
#include "codegen/compile.hpp"
#include "codegen/planning/order.hpp"

namespace hashjit::codegen {
namespace {

struct Job {
  const spec::Spec& spec;
  const Shape& shape;
  const Target& machine;
};

struct Ranked : Choice {
  double rank;  // the cost, with some weight on a shared core

  [[nodiscard]] double lane_rank() const { return rank / plan.lanes(); }
};

// The backend itself, or for `automatic` the scalar one, the widest vectors and the SHA instructions.
std::vector<const BackendRow*> rows_for(const Job& job, Backend backend) {
  if (const std::string why = obstacle(job.machine, backend, job.spec); !why.empty()) throw Unsupported(why);
  std::vector<const BackendRow*> rows;
  for (const BackendRow& row : rows_of(job.machine.arch)) {
    if (row.backend == backend) return {&row};
    if (backend != Backend::automatic || !obstacle(job.machine, row.backend, job.spec).empty()) continue;
    if (row.vector_bytes != 0 && rows.back()->vector_bytes != 0) rows.pop_back();
    rows.push_back(&row);
  }
  return rows;
}

// The forms that a backend offers, with their fewest copies. Forms that share a profile follow the widest.
std::vector<Plan> forms_of(const BackendRow& row, const Job& job) {
  const auto compression = compression_of(job.spec);
  if (row.is_hardware()) {
    std::vector<Plan> plans = {
        {.units = compression->has_standard_schedule() ? Units::hardware : Units::hardware_packed}};
    for (const unsigned width : fitted::relay_widths)
      plans.push_back({.units = Units::relay, .width = width, .copies = relay_copies(job.shape)});
    return plans;
  }
  std::vector<Plan> plans = {{}};
  const bool has_schedule = compression->has_schedule;
  if (row.vector_bytes != 0 && has_schedule) plans.push_back({.units = Units::stitched});
  if (row.may_use.has(Feature::avx512))
    plans.push_back({.units = has_schedule ? Units::vector_stitched : Units::vector_words});
  for (size_t bytes = row.vector_bytes; bytes >= 16; bytes /= 2)
    plans.push_back({.width = static_cast<unsigned>(bytes / job.spec.word_size())});
  if (row.may_use.has(Feature::arm_sha3) && job.machine.has(Feature::arm_sha3))
    plans.push_back({.width = plans.back().width, .plain = true});
  if (const unsigned width = row.vector_bytes / job.spec.word_size(); width != 0 && has_schedule)
    plans.push_back({.width = width, .copies = 2, .unfold = true});
  return plans;
}

enum class Purpose : uint8_t { ladder, tuning };

unsigned most_copies(const BackendRow& row, const Plan& form, const Job& job, Purpose purpose) {
  // Chains side by side already overfill x86's general registers, so another copy waits for the stack.
  if (form == Plan{} && row.arch == Arch::x86_64 && !compression_of(job.spec)->by_depth.places.empty())
    return 1;
  if (form.is_relay() || (row.vector_bytes != 0 && form.width == 1)) return form.copies;
  return row.is_hardware() && purpose == Purpose::tuning ? fitted::most_timed_copies
                                                         : fitted::most_estimated_copies;
}

std::string reason_for(const Job& job, const Plan& plan, double cycles) {
  std::string text =
      plan.is_relay() ? "a relay: the SHA instructions run the rounds, while vectors compute the schedules"
      : plan.rounds_unit() == Unit::hardware ? "the spec's rounds fit the SHA instructions"
      : plan.rounds_unit() == Unit::vector   ? "one lane takes fewer instructions in vector registers"
      : plan.width > 1                       ? fmt::format("a vector holds {} lanes", plan.width)
      : plan.schedule_unit() == Unit::packed ? "scalar rounds, while the vector units compute the schedule"
                                             : "scalar rounds";
  if (plan.plain) text += ", in plain NEON, which more ports run than the SHA-3 instructions";
  if (plan.copies > 1 && !plan.is_relay())
    text += fmt::format(", and {} interleaved copies hide each other's latency", plan.copies);
  if (plan.loop != 0) text += ", with the rounds in a loop that fits the cache of decoded instructions";
  return fmt::format("{} (about {:.0f} cycles a lane, by the model of {})", text, cycles / plan.lanes(),
                     model_of(job.machine).name);
}

double rank_of(const Estimate& estimate) {
  return std::pow(estimate.cycles, 1 - fitted::shared_weight) *
         std::pow(estimate.shared_cycles, fitted::shared_weight);
}

Ranked ranked(Choice choice, const Estimate& estimate) {
  choice.cost = estimate.cycles;
  return {std::move(choice), rank_of(estimate)};
}

// A schedule reaches a block's words back, so its loop has a round for each.
Plan with_loop(Plan plan, const spec::Spec& spec) {
  if (plan.rounds_unit() == Unit::hardware) return plan;
  const bool has_schedule = compression_of(spec)->has_schedule;
  const unsigned block_words = spec.block_size() / spec.word_size();
  plan.loop = has_schedule ? std::min(block_words, max_plan_distance) : fitted::loop_rounds;
  plan.lead = has_schedule ? fitted::loop_lead : 0;
  return plan;
}

// Rounds stay unrolled unless a loop of them is faster. With a schedule, each copy needs 16 vector registers.
Plan rolled_if_faster(const Plan& plan, const Profile& profile, const spec::Spec& spec,
                      const Target& target) {
  const unsigned room = plan.width > 1 ? vector_registers(target) / 16 : 1;
  if (plan.copies > room && compression_of(spec)->has_schedule) return plan;
  const auto rank = [&](const Plan& other) { return rank_of(profile.estimate(other, spec.word_size())); };
  return rank(with_loop(plan, spec)) < rank(plan) ? with_loop(plan, spec) : plan;
}

// Where one lane in vector registers can't win, its profile is saved.
bool vectors_are_too_slow(const Estimate& scalar, const Target& target) {
  const Abilities vector = abilities_of(target, true);
  const double share = vector.latency > 1 ? 1 : fitted::shortest_vector_path;
  return share * scalar.path_cycles * std::max(vector.latency, vector.rotate_latency) > scalar.cycles;
}

// Unfolding costs instructions, and gains only where one copy waits, and two of several blocks are too long.
bool may_gain_by_unfolding(const Plan& form, const Profile& folded, const Job& job) {
  const auto estimate = [&](const Plan& plan) {
    return folded.estimate(with_loop(plan, job.spec), job.spec.word_size());
  };
  return block_count(job.spec, job.shape) > 1 && estimate({.width = form.width}).waits &&
         estimate(form).outgrows_cache;
}

// Every plan within `max_lanes`, narrowest first and then cheapest first.
std::vector<Ranked> choices_for(const Job& job, Backend backend, unsigned max_lanes, Purpose purpose) {
  const unsigned lane_limit = max_lanes != 0 ? max_lanes : UINT_MAX;
  const std::vector<const BackendRow*> rows = rows_for(job, backend);
  // No core runs one lane faster without its SHA instructions, and profiles take time.
  const bool skips_one_lane = rows.back()->is_hardware() && purpose == Purpose::ladder;
  std::vector<Ranked> choices;
  Estimate scalar;
  std::string why;
  for (const BackendRow* row : rows) {
    const Target target = target_for(job.machine, row->backend);
    std::optional<Profile> profile;
    bool is_of_vectors = false;
    for (const Plan& form : forms_of(*row, job)) {
      if (form.lanes() > lane_limit || (form.width == 1 && skips_one_lane && !row->is_hardware())) continue;
      if (form == Plan{} && row != rows.front()) continue;
      if (form.rounds_unit() == Unit::vector && purpose == Purpose::ladder &&
          vectors_are_too_slow(scalar, target))
        continue;
      // The profile is still that of the same lanes with the SHA-3 instructions, which count as rotations.
      if (form.plain && !(profile && profile->is_limited_by(Work::vector_rotate))) continue;
      if (form.unfold && !(is_of_vectors && may_gain_by_unfolding(form, profile.value(), job))) continue;
      if (std::string cause = obstacle(job.spec, job.shape, form, target); !cause.empty()) {
        if (why.empty()) why = std::move(cause);
        continue;
      }
      if (!std::exchange(is_of_vectors, form.units == Units::words && form.width > 1) || form.plain ||
          form.unfold)
        profile.emplace(codegen::profile(job.spec, job.shape, with_loop(form, job.spec), target));
      for (Plan plan = form;
           plan.copies <= most_copies(*row, form, job, purpose) && plan.lanes() <= lane_limit;
           ++plan.copies) {
        const Plan best = rolled_if_faster(plan, profile.value(), job.spec, target);
        const Estimate estimate = profile.value().estimate(best, job.spec.word_size());
        if (plan == Plan{}) scalar = estimate;
        Choice choice = {row->backend, target, best, 1, reason_for(job, best, estimate.cycles)};
        choose_order(choice.plan, job.spec, job.shape, target, estimate, fitted::order_rows);
        if (obstacle(job.spec, job.shape, choice.plan, target).empty())
          choices.push_back(ranked(std::move(choice), estimate));
      }
    }
  }
  if (choices.empty()) throw Unsupported(why);
  std::ranges::stable_sort(choices, {},
                           [](const Ranked& choice) { return std::pair(choice.plan.lanes(), choice.rank); });
  return choices;
}

// The cost of `jobs` equal jobs on a ladder whose narrowest rung is first.
double cost_on(const std::vector<Ranked>& rungs, size_t jobs) {
  double total = 0;
  for (const Ranked& rung : std::views::reverse(rungs)) {
    for (; jobs >= rung.min_jobs; jobs -= std::min<size_t>(jobs, rung.plan.lanes())) total += rung.rank;
  }
  return total;
}

// Puts a rung on top, for the fewest jobs at which it beats the others, or else for all of its lanes.
void add_rung(std::vector<Ranked>& rungs, Ranked top) {
  top.min_jobs = rungs.empty() ? 1 : std::min(rungs.back().plan.lanes() + 1, top.plan.lanes());
  while (top.min_jobs < top.plan.lanes() && cost_on(rungs, top.min_jobs) <= top.rank) ++top.min_jobs;
  rungs.push_back(std::move(top));
}

// Narrowest first.
std::vector<Ranked> climb(const Job& job, Backend backend, unsigned max_lanes) {
  std::vector<Ranked> rungs;
  for (Ranked& choice : choices_for(job, backend, max_lanes, Purpose::ladder)) {
    if (!rungs.empty() && fitted::rung_gain * choice.lane_rank() >= rungs.back().lane_rank()) continue;
    // A rung that is no faster than a wider one would only be more to compile.
    while (rungs.size() > 1 && choice.rank <= rungs.back().rank && choice.cost <= rungs.back().cost)
      rungs.pop_back();
    add_rung(rungs, std::move(choice));
  }
  return rungs;
}

std::vector<Choice> widest_first(const std::vector<Ranked>& rungs) { return {rungs.rbegin(), rungs.rend()}; }

// Plans that differ from `plan` in one way.
std::vector<Plan> neighbours(const Plan& plan, const spec::Spec& spec) {
  std::vector<Plan> plans;
  const auto vary = [&]<class T>(T Plan::* key, std::initializer_list<T> values) {
    for (const T value : values) plans.emplace_back(plan).*key = value;
  };
  if (plan.copies > 1) {
    vary(&Plan::lag, {0U, 1U, 2U, 3U, 5U});
    vary(&Plan::stagger, {!plan.stagger});
  }
  if (compression_of(spec)->has_schedule) vary(&Plan::lead, {plan.lead / 2, plan.lead + 2, plan.lead + 4});
  if (plan.rounds_unit() != Unit::hardware) vary(&Plan::balance, {false});
  if (plan.split) vary(&Plan::split, {false});
  if (plan.loop != 0) vary(&Plan::loop, {0U, 2 * plan.loop});
  vary(&Plan::window, {0U, 16U, 32U, 64U});
  if (plan.window != 0) vary(&Plan::slack, {plan.slack / 2, plan.slack + 2});
  return plans;
}

}  // namespace

std::vector<Choice> ladder(const spec::Spec& spec, const Shape& shape, const Target& machine, Backend backend,
                           unsigned max_lanes) {
  return widest_first(climb({spec, shape, machine}, backend, max_lanes));
}

std::vector<Choice> candidates(const spec::Spec& spec, const Shape& shape, const Target& machine,
                               Backend backend, unsigned max_lanes) {
  const Job job = {spec, shape, machine};
  const Ranked first = climb(job, backend, max_lanes).back();
  std::vector<Choice> list;
  const auto add = [&](const Choice& choice) {
    const auto is_same = [&](const Choice& other) {
      return other.plan == choice.plan && other.backend == choice.backend;
    };
    if (obstacle(spec, shape, choice.plan, choice.target).empty() && std::ranges::none_of(list, is_same))
      list.push_back(choice);
  };
  add(first);
  for (const Ranked& choice : choices_for(job, backend, max_lanes, Purpose::tuning)) {
    if (choice.lane_rank() < fitted::estimate_error * first.lane_rank()) add(choice);
  }
  for (const Plan& plan : neighbours(first.plan, spec))
    add({first.backend, first.target, plan, first.min_jobs, first.reason, first.cost});
  return list;
}

std::vector<Choice> ladder_under(const Choice& top, const spec::Spec& spec, const Shape& shape,
                                 const Target& machine, Backend backend) {
  std::vector<Ranked> rungs;
  if (top.plan.lanes() > 1) rungs = climb({spec, shape, machine}, backend, top.plan.lanes() - 1);
  add_rung(rungs,
           ranked(top, profile(spec, shape, top.plan, top.target).estimate(top.plan, spec.word_size())));
  return widest_first(rungs);
}

}  // namespace hashjit::codegen
