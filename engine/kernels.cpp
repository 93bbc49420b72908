// Compiles a rung when it is first asked for, and trusts it only once it agrees with the portable backend.
#include "engine/kernels.hpp"

#include <new>
#include <utility>

#include "engine/cache.hpp"
#include "engine/errors.hpp"
#include "runtime/executable.hpp"
#include "runtime/timer.hpp"
#include "runtime/traces.hpp"

namespace hashjit::engine {
namespace {

std::string describe(const Ladder::Key& key, const Choice& choice) {
  constexpr size_t shown = 80;  // a layout's text can be long
  return to_string(key.shape).substr(0, shown) + " " + std::string(to_string(choice.backend)) + " x" +
         std::to_string(choice.plan.lanes());
}

}  // namespace

void Kernel::run_and_wipe(const codegen::Lane* lanes, uint64_t count) const {
  if (unwiped_ != nullptr) {
    call_generated(unwiped_->function, lanes, count);
    return runtime::wipe_traces(unwiped_->stack_to_wipe);
  }
  constexpr size_t interpreter_stack = 8192;
  const Ladder::Key& key = ladder_->key();
  interpret(key.spec, key.shape, lanes, 1, count);
  if (key.wipe) runtime::wipe_traces(interpreter_stack);
}

bool Ladder::Key::operator==(const Key& other) const {
  return wipe == other.wipe && shape == other.shape && settings == other.settings &&
         spec::same_function(spec, other.spec);
}

Ladder::Ladder(Key key) : key_(std::move(key)) {
  portable_.ladder_ = this;
  if (key_.settings.backend == Backend::portable) return;
  try {
    std::vector<Choice> choices = choose_plans(key_.spec, key_.shape, key_.settings);
    rungs_ = std::vector<Rung>(choices.size());
    for (size_t i = 0; i < choices.size(); ++i) rungs_[i].choice = std::move(choices[i]);
  } catch (const codegen::Unsupported& obstacle) {
    if (key_.settings.backend != Backend::automatic) throw;
    no_plans_ = obstacle.what();
  }
}

// A lack of memory leaves the rung untried, since it may pass.
void Ladder::build(Rung& rung) const {
  const EngineLock lock;
  if (rung.state.load() != State::untried) return;
  const runtime::Timer timer;
  const size_t lanes = rung.choice.plan.lanes();
  try {
    Generated code = key_.settings.generate(key_.spec, key_.shape, rung.choice, {.wipe = key_.wipe});
    rung.wrong = !agrees_with_portable(key_.spec, key_.shape, code.function, lanes);
    if (rung.wrong) throw CheckFailed("it disagrees with the portable implementation");
    rung.code = std::move(code);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    rung.fault = "can't use the kernel " + describe(key_, rung.choice) + ": " + error.what();
    rung.state.store(State::failed);
    return;
  }
  rung.seconds = timer.seconds();
  if (rung.code.stack_to_wipe == 0) {
    rung.kernel.function_ = rung.code.function;
  } else {
    rung.kernel.unwiped_ = &rung.code;
  }
  rung.kernel.lanes_ = lanes;
  if (runtime::perf_map_wanted()) {
    constexpr size_t shown = 80;
    runtime::name_for_perf(
        reinterpret_cast<uintptr_t>(rung.code.function), rung.code.code_size,
        "hashjit " + spec::canonical_text(key_.spec).substr(0, shown) + " " + describe(key_, rung.choice));
  }
  rung.state.store(State::ready);
}

bool Ladder::usable(Rung& rung) const {
  if (rung.state.load(std::memory_order_acquire) == State::untried) build(rung);
  if (rung.state.load(std::memory_order_acquire) == State::ready) return true;
  if (key_.settings.backend == Backend::automatic) return false;
  if (rung.wrong) throw CheckFailed(rung.fault);
  throw codegen::Unsupported(rung.fault);
}

const Kernel& Ladder::for_jobs(size_t jobs) const {
  for (Rung& rung : rungs_) {
    if ((jobs >= rung.choice.min_jobs || &rung == &rungs_.back()) && usable(rung)) return rung.kernel;
  }
  return portable_;
}

const Kernel& Ladder::narrower(size_t jobs, const Kernel& current) const {
  try {
    const Kernel& kernel = for_jobs(jobs);
    return kernel.lanes() < current.lanes() && !kernel.portable() ? kernel : current;
  } catch (const std::exception&) {
    return current;  // NOLINT(bugprone-return-const-ref-from-parameter): kernels live in their ladder
  }
}

std::vector<KernelReport> Ladder::report() const {
  std::vector<KernelReport> reports;
  std::string fallback = no_plans_;
  for (Rung& rung : rungs_) {
    if (!usable(rung)) {
      if (fallback.empty()) fallback = rung.fault;
      continue;
    }
    const Choice& choice = rung.choice;
    reports.push_back({choice.backend, rung.kernel.lanes(), choice.min_jobs, to_string(choice.plan),
                       choice.reason, rung.code.code_size, rung.seconds, std::exchange(fallback, {})});
  }
  if (rungs_.empty() || !fallback.empty()) {
    KernelReport& portable = reports.emplace_back();
    portable.reason = fallback.empty() ? "asked for by name" : "no generated code is available";
    portable.fallback = fallback;
  }
  return reports;
}

}  // namespace hashjit::engine
