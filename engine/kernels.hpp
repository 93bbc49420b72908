// The kernels of one shape, from the widest down to one lane. Each is compiled and checked on its first use,
// and after that found with no lock and no allocation.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/interpret.hpp"
#include "engine/settings.hpp"

namespace hashjit::engine {

class Ladder;

class Kernel {
 public:
  void operator()(const codegen::Lane* lanes, uint64_t count) const {
    if (function_ != nullptr) [[likely]] {
      call_generated(function_, lanes, count);
    } else {
      run_and_wipe(lanes, count);
    }
  }
  [[nodiscard]] size_t lanes() const { return lanes_; }
  // Null if portable, or unwiped.
  [[nodiscard]] codegen::KernelFunction generated() const { return function_; }
  [[nodiscard]] bool portable() const { return function_ == nullptr && unwiped_ == nullptr; }

 private:
  friend class Ladder;
  void run_and_wipe(const codegen::Lane* lanes, uint64_t count) const;

  codegen::KernelFunction function_ = nullptr;
  const Generated* unwiped_ = nullptr;  // in place of `function_`, where the code leaves traces of a key
  size_t lanes_ = 1;
  const Ladder* ladder_ = nullptr;
};

struct KernelReport {
  Backend backend = Backend::portable;
  size_t lanes = 1;
  size_t min_jobs = 1;
  std::string plan, reason;
  size_t code_size = 0;
  double compile_seconds = 0;  // the check included
  std::string fallback;        // why this stands in for a better kernel, or empty
};

class Ladder {
 public:
  struct Key {
    spec::Spec spec;
    codegen::Shape shape;
    KernelSettings settings;
    bool wipe = false;  // for keyed work

    bool operator==(const Key& other) const;
  };

  // Plans, and compiles nothing yet.
  explicit Ladder(Key key);
  Ladder(const Ladder&) = delete;
  Ladder& operator=(const Ladder&) = delete;

  [[nodiscard]] const Key& key() const { return key_; }

  // The fastest kernel for so many jobs at once. Where one can't be had, `auto` takes the next and in the end
  // the portable one, and a named backend throws.
  [[nodiscard]] const Kernel& for_jobs(size_t jobs) const;

  // For the last jobs of a call, which has begun to write and so must not fail: `current` will always do.
  [[nodiscard]] const Kernel& narrower(size_t jobs, const Kernel& current) const;

  // Compiles every kernel, and describes those in use, widest first.
  [[nodiscard]] std::vector<KernelReport> report() const;

 private:
  enum class State : uint8_t { untried, ready, failed };
  struct Rung {
    std::atomic<State> state = State::untried;  // publishes the fields below it
    Choice choice;
    Kernel kernel;
    Generated code;
    double seconds = 0;
    std::string fault;
    bool wrong = false;  // it compiled, and failed its check
  };

  bool usable(Rung& rung) const;
  void build(Rung& rung) const;

  Key key_;
  mutable std::vector<Rung> rungs_;
  Kernel portable_;
  std::string no_plans_;  // why `auto` has no rung
};

}  // namespace hashjit::engine
