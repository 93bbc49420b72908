// Nothing is done before a call needs it. A single job has only the rung of one lane planned, and the first
// call with more jobs has the wider ones planned. A rung is compiled when it is first asked for, and is
// trusted only once it agrees with the portable implementation. What came of each step, good or bad, is
// stored once and never changes, so any thread may read it without a lock. Below the last rung lies the
// portable kernel, which can't fail.
#include "engine/kernels/compiled_ladder.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <utility>

#include "engine/kernels/check.hpp"
#include "engine/kernels/lane_room.hpp"
#include "runtime/executable.hpp"
#include "runtime/timer.hpp"

namespace hashjit::engine {
namespace {

std::string describe(const Ladder::Key& key, const Choice& choice) {
  constexpr size_t shown = 80;  // a layout's text can be long
  return to_string(key.shape).substr(0, shown) + " " + std::string(to_string(choice.backend)) + " x" +
         std::to_string(choice.plan.lanes());
}

}  // namespace

CompiledLadder::CompiledLadder(Key key) : Ladder(std::move(key)) {
  const bool generates = this->key().settings.provider.generates_code();
  portable_ =
      Kernel(this->key(), {.reason = generates ? "no generated code is available" : "asked for by name"});
}

std::vector<Choice> CompiledLadder::plan(unsigned most_lanes, std::string& fault) const {
  KernelSettings settings = key().settings;
  settings.lanes = lanes_within_room(key().spec, most_lanes);
  if (!settings.provider.generates_code()) return {};
  try {
    if (!settings.no_code.empty()) throw codegen::Unsupported(settings.no_code);
    std::vector<Choice> choices = settings.provider.plans(key().spec, key().shape, settings);
    std::erase_if(choices,
                  [&](const Choice& choice) { return choice.plan.lanes() > most_lanes_for(key().spec); });
    return choices;
  } catch (const codegen::Unsupported& obstacle) {
    if (!settings.may_fall_back()) throw;
    fault = obstacle.what();
    if (settings.no_code.empty()) note_fallback(fault);
    return {};
  }
}

std::unique_ptr<CompiledLadder::Rungs> CompiledLadder::make_rungs(std::span<const Choice> choices,
                                                                  std::string fault) {
  auto rungs = std::make_unique<Rungs>(Rungs{std::vector<Rung>(choices.size()), std::move(fault)});
  for (size_t i = 0; i < choices.size(); ++i) rungs->list[i].choice = choices[i];
  return rungs;
}

const CompiledLadder::Rungs& CompiledLadder::last_rung() const {
  return last_.get([&] {
    std::string fault;
    const std::vector<Choice> choices = plan(1, fault);
    return make_rungs(choices, fault);
  });
}

// A whole ladder ends in the plan that a single job gets, so that one needn't be planned again.
const CompiledLadder::Rungs& CompiledLadder::wide_rungs() const {
  return wide_.get([&] {
    std::string fault;
    const std::vector<Choice> choices = plan(key().settings.lanes, fault);
    const size_t wide = std::max<size_t>(choices.size(), 1) - 1;
    last_.get([&] { return make_rungs(std::span(choices).subspan(wide), fault); });
    return make_rungs(std::span(choices).first(wide), "");
  });
}

// Those that so many jobs repay. A host may warm up with single jobs and then forbid allocating, and so
// planning.
std::span<const CompiledLadder::Rung> CompiledLadder::wide_rungs_for(size_t jobs) const {
  if (jobs <= 1 || key().settings.lanes == 1 || !key().settings.provider.generates_code()) return {};
  try {
    std::span<const Rung> rungs = wide_rungs().list;
    while (!rungs.empty() && jobs < rungs.front().choice.min_jobs) rungs = rungs.subspan(1);
    return rungs;
  } catch (const std::bad_alloc&) {
    return {};
  }
}

const Choice* CompiledLadder::choice_for(size_t jobs) const {
  std::span<const Rung> rungs = wide_rungs_for(jobs);
  if (rungs.empty()) rungs = last_rung().list;
  return rungs.empty() ? nullptr : &rungs.front().choice;
}

// Users get the right digest from another kernel, so a test would see nothing. It must not pass.
void CompiledLadder::note_fallback(const std::string& cause) const {
  if (!key().settings.strict || !key().settings.may_fall_back()) return;
  std::fprintf(stderr, "HASHJIT_STRICT: %s: %s\n", spec::canonical_text(key().spec).c_str(), cause.c_str());
  std::abort();
}

// A lack of memory is thrown, and so leaves the rung untried: it may pass.
std::unique_ptr<CompiledLadder::Outcome> CompiledLadder::build(const Choice& choice) const {
  const runtime::Timer timer;
  auto outcome = std::make_unique<Outcome>();
  Generated code;
  try {
    code = key().settings.provider.generate(key().spec, key().shape, choice, {.wipe = key().wipe});
    if (!agrees_with_portable(key().spec, key().shape, code.function, choice.plan.lanes()))
      throw codegen::Unsupported("it disagrees with the portable implementation");
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    outcome->fault = "can't use the kernel " + describe(key(), choice) + ": " + error.what();
    outcome->too_wide =
        choice.plan.lanes() > 1 && dynamic_cast<const codegen::FrameTooLarge*>(&error) != nullptr;
    if (dynamic_cast<const runtime::ExecutionRefused*>(&error) == nullptr) note_fallback(outcome->fault);
    return outcome;
  }
  if (runtime::perf_map_wanted()) {
    constexpr size_t shown = 80;
    runtime::name_for_perf(
        reinterpret_cast<uintptr_t>(code.function), code.code_size,
        "hashjit " + spec::canonical_text(key().spec).substr(0, shown) + " " + describe(key(), choice));
  }
  KernelReport report = {choice.backend, choice.plan.lanes(), choice.min_jobs, choice.plan,
                         choice.reason,  code.code_size,      timer.seconds()};
  outcome->kernel = Kernel(key(), std::move(report), std::move(code));
  return outcome;
}

// A named backend goes on to a narrower kernel only for lack of stack. Any other fault is an error there.
const CompiledLadder::Outcome& CompiledLadder::outcome_of(const Rung& rung) const {
  const Outcome& outcome = rung.outcome.get([&] { return build(rung.choice); });
  if (outcome.fault.empty() || outcome.too_wide || key().settings.may_fall_back()) return outcome;
  throw codegen::Unsupported(outcome.fault);
}

const Kernel& CompiledLadder::for_jobs(size_t jobs) const {
  for (const Rung& rung : wide_rungs_for(jobs)) {
    if (const Outcome& outcome = outcome_of(rung); outcome.fault.empty()) return outcome.kernel;
  }
  if (!key().settings.provider.generates_code()) return portable_;
  for (const Rung& rung : last_rung().list) {
    if (const Outcome& outcome = outcome_of(rung); outcome.fault.empty()) return outcome.kernel;
  }
  return portable_;
}

size_t CompiledLadder::lanes_for(size_t jobs) const {
  const Choice* const choice = choice_for(jobs);
  return choice != nullptr ? choice->plan.lanes() : 1;
}

double CompiledLadder::cost_of_each(size_t jobs) const {
  const Choice* const choice = choice_for(jobs);
  return choice != nullptr
             ? choice->cost / static_cast<double>(std::clamp<size_t>(jobs, 1, choice->plan.lanes()))
             : 1;
}

size_t CompiledLadder::rung_count() const {
  if (!key().settings.provider.generates_code()) return 0;
  const size_t wide = wide_rungs_for(SIZE_MAX).size();
  return wide + last_rung().list.size();
}

const Choice& CompiledLadder::choice(size_t rung) const {
  const std::span<const Rung> wide = wide_rungs_for(SIZE_MAX);
  return (rung < wide.size() ? wide[rung] : last_rung().list.front()).choice;
}

std::vector<KernelReport> CompiledLadder::report() const {
  std::vector<KernelReport> reports;
  std::string fallback;
  for (const Rungs* rungs : {&wide_rungs(), &last_rung()}) {
    if (fallback.empty()) fallback = rungs->fault;
    for (const Rung& rung : rungs->list) {
      const Outcome& outcome = outcome_of(rung);
      if (outcome.fault.empty()) {
        reports.emplace_back(outcome.kernel.report()).fallback = std::exchange(fallback, {});
      } else if (fallback.empty()) {
        fallback = outcome.fault;
      }
    }
  }
  if (reports.empty() || !fallback.empty()) reports.emplace_back(portable_.report()).fallback = fallback;
  return reports;
}

}  // namespace hashjit::engine
