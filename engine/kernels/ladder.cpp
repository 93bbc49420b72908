// Nothing is done before a call needs it. A single job has only the rung of one lane planned, and the first
// call with more jobs has the wider ones planned. A rung is compiled when it is first asked for, and is
// trusted only once it agrees with the portable implementation. What came of each step, good or bad, is
// stored once and never changes, so any thread may read it without a lock. Below the last rung lies the
// portable kernel, which can't fail.
//
// A ladder passes through three stages as its work adds up. An eager or a keyed one starts in the last.
//
// 1. Callers get a stand-in of one lane, which counts each call and runs portable code. The call that brings
//    the total to the next stage compiles first, so a long message never runs portably. Batches
//    announce their work, and so may use the interpreter's lanes uncounted.
// 2. Callers get the compiled kernel of one lane.
// 3. Callers get every rung. A call's last jobs stay on its wide kernel until spare lanes have cost enough.
//    A tree may come here first, and its spare lanes then earn the kernel of one lane too.
//
// Work that a call announces has a total of its own, since the call may well do it on another ladder's
// kernel until this one has lanes. The totals decide only speed, so threads share them loosely.
#include "engine/kernels/ladder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <utility>

#include "engine/kernels/check.hpp"
#include "engine/kernels/lane_room.hpp"
#include "engine/kernels/long_layout.hpp"
#include "engine/kernels/providers/portable.hpp"
#include "runtime/executable.hpp"
#include "runtime/memory.hpp"
#include "runtime/process.hpp"
#include "runtime/timer.hpp"

namespace hashjit::engine {
namespace {

// A layout's text can be long, so it is cut.
std::string describe(const KernelKey& key, const Choice& choice) {
  return fmt::format("{:.80} {} x{}", to_string(key.shape), to_string(choice.backend), choice.plan.lanes());
}

// Under HASHJIT_STRICT, abort: a fallback would hide a compiler bug from the tests.
void note_fallback(const KernelKey& key, const std::string& cause) {
  if (!key.settings.strict || !key.settings.may_fall_back()) return;
  std::fprintf(stderr, "HASHJIT_STRICT: %s: %s\n", spec::canonical_text(key.spec).c_str(), cause.c_str());
  std::abort();
}

// Two kernels that don't both fit the cache of decoded instructions must each be decoded again. Where
// jumps lead back to that cache, only the evicted lines are.
bool change_pays(const KernelReport& from, const KernelReport& to, uint64_t iterations,
                 const codegen::Target& machine) {
  constexpr size_t bytes_of_an_entry = 5;
  const codegen::CoreModel& core = codegen::model_of(machine);
  const size_t room = core.decoded_cache * bytes_of_an_entry, both = from.code_size + to.code_size;
  const double bytes_a_cycle = core.returns_to_cache_at_jumps ? 192 : 64;
  return both <= room || 4 * from.code_size > 5 * room ||
         (from.cost - to.cost) * static_cast<double>(iterations) * bytes_a_cycle > static_cast<double>(both);
}

}  // namespace

Ladder::Ladder(KernelKey key, Finder find) : key_(std::move(key)) {
  const bool generates = key_.settings.provider.generates_code();
  portable_ = Kernel(key_, {.reason = generates ? "no generated code is available" : "asked for by name"});
  portable_lanes_ = Kernel(
      key_, {.lanes = portable_lanes(key_.spec, key_.shape, max_lanes), .reason = portable_.report().reason});
  const bool is_long = generates && codegen::is_long(key_.spec, key_.shape);
  if (is_long) {
    long_layouts_ = std::vector<runtime::Once<Kernel>>(max_lanes + 1);
    needs_tree_ = codegen::needs_tree(key_.spec, key_.shape);
  }
  if (key_.settings.lazy && !key_.wipe) {
    due_ = payback_of(key_.spec, key_.settings.machine, is_long ? 1 : blocks_);
    stand_in_ = Kernel({.reason = "the work so far doesn't repay compiling"},
                       [this](const codegen::Lane* lanes, uint64_t iterations) {
                         kernel_in_mid_call(static_cast<double>(iterations) * static_cast<double>(blocks_))(
                             lanes, iterations);
                       });
  }
  if (!is_long && !key_.settings.lazy) return;
  KernelKey lender = {key_.spec, is_long ? codegen::Shape::blocks() : key_.shape, key_.settings, key_.wipe};
  lender.settings.lazy = false;
  lender_ = find(lender);
  source_ = lender_.get();
}

Ladder::Rungs::Rungs(std::span<const Choice> choices, std::string cause)
    : list(choices.size()), fault(std::move(cause)) {
  for (size_t i = 0; i < choices.size(); ++i) list[i].choice = choices[i];
}

std::vector<Choice> Ladder::plan(unsigned most_lanes, std::string& fault) const {
  KernelSettings settings = key_.settings;
  settings.lanes = lanes_within_room(key_.spec, most_lanes);
  if (!settings.provider.generates_code()) return {};
  // Once glibc has freed a large block, it stops handing the compiler's pages back between its passes.
  (void)runtime::has_memory(size_t{2} << 20);
  try {
    if (!settings.no_code.empty()) throw codegen::Unsupported(settings.no_code);
    std::vector<Choice> choices = settings.provider.plans(key_.spec, key_.shape, settings);
    std::erase_if(choices,
                  [&](const Choice& choice) { return choice.plan.lanes() > most_lanes_for(key_.spec); });
    return choices;
  } catch (const codegen::Unsupported& obstacle) {
    if (!settings.may_fall_back()) throw;
    fault = obstacle.what();
    if (settings.no_code.empty()) note_fallback(key_, fault);
    return {};
  }
}

const Ladder::Rungs& Ladder::last_rung() const {
  return last_.get([&] {
    std::string fault;
    const std::vector<Choice> choices = plan(1, fault);
    return std::make_shared<Rungs>(choices, fault);
  });
}

// A whole ladder ends in the plan that a single job gets, so that one needn't be planned again.
const Ladder::Rungs& Ladder::wide_rungs() const {
  return wide_.get([&] {
    std::string fault;
    const std::vector<Choice> choices = plan(key_.settings.lanes, fault);
    const size_t wide = std::max<size_t>(choices.size(), 1) - 1;
    last_.get([&] { return std::make_shared<Rungs>(std::span(choices).subspan(wide), fault); });
    return std::make_shared<Rungs>(std::span(choices).first(wide), "");
  });
}

// The wide rungs that are worth using for `jobs` jobs. There are none where planning lacks memory, since a
// host may warm up with single jobs and then forbid allocating.
std::span<const Ladder::Rung> Ladder::wide_rungs_for(size_t jobs) const {
  if (jobs <= 1 || key_.settings.lanes == 1 || !key_.settings.provider.generates_code()) return {};
  try {
    std::span<const Rung> rungs = wide_rungs().list;
    while (!rungs.empty() && jobs < rungs.front().choice.min_jobs) rungs = rungs.subspan(1);
    return rungs;
  } catch (const std::bad_alloc&) {
    return {};
  }
}

const Choice* Ladder::choice_for(size_t jobs) const {
  if (!lanes_pay() || !key_.settings.provider.generates_code()) return nullptr;
  std::span<const Rung> rungs = source_->wide_rungs_for(together(jobs));
  if (rungs.empty()) rungs = source_->last_rung().list;
  return rungs.empty() ? nullptr : &rungs.front().choice;
}

size_t Ladder::lanes_for(size_t jobs) const {
  const Choice* const choice = choice_for(jobs);
  return choice != nullptr ? choice->plan.lanes() : 1;
}

double Ladder::cost_of_each(size_t jobs) const {
  const Choice* const choice = choice_for(jobs);
  if (choice == nullptr) return 1;
  return choice->cost / static_cast<double>(std::clamp<size_t>(jobs, 1, choice->plan.lanes()));
}

size_t Ladder::rung_count() const {
  if (!lanes_pay() || !key_.settings.provider.generates_code()) return 0;
  const size_t wide = source_->wide_rungs_for(SIZE_MAX).size();
  return wide + source_->last_rung().list.size();
}

const Choice& Ladder::choice(size_t rung) const {
  const std::span<const Rung> wide = source_->wide_rungs_for(SIZE_MAX);
  return (rung < wide.size() ? wide[rung] : source_->last_rung().list.front()).choice;
}

// `bad_alloc` isn't kept as an outcome, so the next call tries again.
std::unique_ptr<Ladder::Outcome> Ladder::build(const Choice& choice) const {
  const runtime::Timer timer;
  auto outcome = std::make_unique<Outcome>();
  Generated code;
  try {
    code = key_.settings.provider.generate(key_.spec, key_.shape, choice, {.wipe = key_.wipe});
    if (!agrees_with_portable(key_.spec, key_.shape, code.function, choice.plan.lanes()))
      throw codegen::Unsupported("it disagrees with the portable implementation");
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    outcome->fault = "can't use the kernel " + describe(key_, choice) + ": " + error.what();
    outcome->too_wide =
        choice.plan.lanes() > 1 && dynamic_cast<const codegen::FrameTooLarge*>(&error) != nullptr;
    if (dynamic_cast<const runtime::ExecutionRefused*>(&error) == nullptr)
      note_fallback(key_, outcome->fault);
    return outcome;
  }
  if (runtime::environment_variable("HASHJIT_PERF_MAP") == "1") {
    runtime::name_for_perf(
        reinterpret_cast<uintptr_t>(code.function), code.code_size,
        fmt::format("hashjit {:.80} {}", spec::canonical_text(key_.spec), describe(key_, choice)));
  }
  KernelReport report = {choice.backend, choice.plan.lanes(), choice.min_jobs, choice.plan,
                         choice.reason,  code.code_size,      timer.seconds()};
  report.cost = choice.cost;
  outcome->kernel = Kernel(key_, std::move(report), std::move(code));
  return outcome;
}

// A named backend goes on to a narrower kernel only for lack of stack. Any other fault is an error there.
const Ladder::Outcome& Ladder::outcome_of(const Rung& rung) const {
  const Outcome& outcome = rung.outcome.get([&] { return build(rung.choice); });
  if (outcome.fault.empty() || outcome.too_wide || key_.settings.may_fall_back()) return outcome;
  throw codegen::Unsupported(outcome.fault);
}

const Kernel& Ladder::portable_for(size_t jobs, const Kernel& single) const {
  const size_t lanes = portable_lanes(key_.spec, key_.shape, jobs);
  return lanes > 1 && (key_.settings.lanes == 0 || key_.settings.lanes >= lanes) ? portable_lanes_ : single;
}

const Kernel& Ladder::best_rung_for(size_t jobs) const {
  if (!key_.settings.provider.generates_code()) return portable_for(jobs, portable_);
  for (const Rung& rung : wide_rungs_for(jobs)) {
    if (const Outcome& outcome = outcome_of(rung); outcome.fault.empty()) return outcome.kernel;
  }
  for (const Rung& rung : last_rung().list) {
    if (const Outcome& outcome = outcome_of(rung); outcome.fault.empty()) return outcome.kernel;
  }
  return portable_for(jobs, portable_);
}

const Kernel& Ladder::compiled_for(size_t jobs) const {
  const Kernel& rung = source_->best_rung_for(jobs);
  if (long_layouts_.empty()) return rung;
  return long_layouts_[rung.lanes()].get([&] { return std::make_shared<Kernel>(long_layout(key_, rung)); });
}

// Short calls come here too, so all but the first use of a rung is inlined.
[[gnu::flatten]] const Kernel& Ladder::find_for(size_t jobs) const {
  if (together(jobs) <= 1 && !one_lane_pays()) return portable_for(jobs, stand_in_);
  const Kernel& kernel = compiled_for(together(jobs));
  if (jobs == 1) one_lane_.store(&kernel, std::memory_order_release);
  return kernel;
}

const Kernel& Ladder::narrower(size_t jobs, const Kernel& current, uint64_t iterations, bool goes_on) const {
  // Four spare lanes of a wide kernel lose about as much time as one job does on portable code.
  const auto spare = static_cast<double>((current.lanes() - std::min(jobs, current.lanes())) * blocks_);
  if (spent_on_spares_.load(std::memory_order_relaxed) < due_.all())
    count(spent_on_spares_, spare * static_cast<double>(iterations) / 4);
  try {
    const Kernel& kernel = narrower_pays() ? for_jobs(jobs) : current;
    const bool is_narrower = kernel.lanes() < current.lanes() && (!kernel.portable() || current.portable());
    const bool pays = goes_on || !long_layouts_.empty() ||
                      change_pays(current.report(), kernel.report(), iterations, key_.settings.machine);
    return is_narrower && pays ? kernel : current;
  } catch (const std::exception&) {
    return current;  // NOLINT(bugprone-return-const-ref-from-parameter): kernels live in their ladder
  }
}

bool Ladder::has_lanes_to_spare(size_t jobs) const {
  if (narrower_pays() || !lanes_pay()) return false;
  const std::span<const Rung> rungs = source_->wide_rungs_for(jobs);
  return !rungs.empty() && rungs.front().outcome.find() != nullptr;
}

void Ladder::count(std::atomic<uint64_t>& total, double compressions) const {
  total.fetch_add(static_cast<uint64_t>(std::min(std::ceil(compressions), static_cast<double>(due_.all()))),
                  std::memory_order_relaxed);
}

// A tree's lanes leave only a few nodes of each long message to the kernel of one lane.
bool Ladder::one_lane_pays() const {
  const bool is_tree_in_lanes =
      key_.shape.reads_blocks() && key_.spec.mode().kind() == spec::Mode::Kind::blake3_tree && lanes_pay();
  return (is_tree_in_lanes ? spent_on_spares_ : expected_).load(std::memory_order_relaxed) >= due_.one_lane ||
         stood_in_for_.load(std::memory_order_relaxed) >= due_.one_lane;
}

// The kernel that does a call of the stand-in. The call may have begun to write, and so must not fail.
const Kernel& Ladder::kernel_in_mid_call(double compressions) const {
  if (const Kernel* kernel = one_lane_.load(std::memory_order_acquire)) return *kernel;
  count(stood_in_for_, compressions);
  try {
    return one_lane_pays() ? find_for(1) : portable_;
  } catch (const std::exception&) {
    return portable_;  // Memory is short. The next call tries again.
  }
}

std::vector<KernelReport> Ladder::report() const {
  std::vector<KernelReport> reports;
  std::string fallback;
  for (const Rungs* rungs : {&source_->wide_rungs(), &source_->last_rung()}) {
    if (fallback.empty()) fallback = rungs->fault;
    for (const Rung& rung : rungs->list) {
      const Outcome& outcome = source_->outcome_of(rung);
      if (outcome.fault.empty()) {
        reports.emplace_back(outcome.kernel.report()).fallback = std::exchange(fallback, {});
      } else if (fallback.empty()) {
        fallback = outcome.fault;
      }
    }
  }
  if (reports.empty() || !fallback.empty()) reports.emplace_back(portable_.report()).fallback = fallback;
  expected_ = spent_on_spares_ = due_.all();
  if (long_layouts_.empty()) return reports;

  if (needs_tree_) reports.erase(reports.begin(), reports.end() - 1);
  for (KernelReport& report : reports) report = as_long_layout(key_, report);
  // After a report, no call allocates.
  for (size_t jobs = 1; jobs <= max_lanes; ++jobs) (void)for_jobs(jobs);
  return reports;
}

const DeviceKernel& Ladder::on_device(Device& device) const {
  return on_device_.get([&] {
    const runtime::Timer timer;
    std::shared_ptr<DeviceKernel> kernel = device.make_kernel(key_.spec, key_.shape);
    if (!agrees_with_portable(*kernel))
      throw codegen::Unsupported("the kernel on the device " + device.name() +
                                 " disagrees with the portable implementation");
    kernel->compile_seconds = timer.seconds();
    return kernel;
  });
}

}  // namespace hashjit::engine
