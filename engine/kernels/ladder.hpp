// The kernels of one shape, from the widest down to one lane. Each is made on its first use, and after that
// found with no lock and no allocation.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/kernels/device.hpp"
#include "engine/kernels/kernel.hpp"
#include "engine/kernels/payback.hpp"
#include "runtime/locks.hpp"

namespace hashjit::engine {

class Ladder {
 public:
  // Plans nothing and compiles nothing. `find` gives the cache's ladder for another key.
  using Finder = std::shared_ptr<const Ladder> (*)(const KernelKey&);
  Ladder(KernelKey key, Finder find);

  [[nodiscard]] const KernelKey& key() const { return key_; }
  // What the shape reads and writes, and the compressions of one iteration.
  [[nodiscard]] const codegen::Regions& regions() const { return regions_; }
  [[nodiscard]] size_t blocks() const { return blocks_; }

  // A call tells about how many compressions it has to do, before it asks for a kernel.
  void expect(double compressions) const {
    if (!lanes_pay()) count(expected_, compressions);
  }
  // A series of calls tells its total beforehand. A total that repays no kernel is ignored, since the calls
  // count their own work.
  void foresee(double compressions) const {
    if (compressions >= static_cast<double>(due_.any())) expect(compressions);
  }

  // The fastest kernel for so many jobs at once. Where one can't be had, `auto` takes the next and in the end
  // the portable one, and a named backend throws.
  [[nodiscard]] const Kernel& for_jobs(size_t jobs) const {
    const Kernel* const known = jobs == 1 ? one_lane_.load(std::memory_order_acquire) : nullptr;
    return known != nullptr ? *known : find_for(jobs);
  }
  // For the last jobs of a call, which has begun to write and so must not fail: `current` will always do.
  // So few iterations may not repay the change, unless the jobs go on after them.
  [[nodiscard]] const Kernel& narrower(size_t jobs, const Kernel& current, uint64_t iterations,
                                       bool goes_on = false) const;
  // Whether the kernel for so many jobs is compiled, and narrower ones aren't yet earned.
  [[nodiscard]] bool has_lanes_to_spare(size_t jobs) const;

  // The lanes of the kernel that `for_jobs` gives, and the estimate of each job's share of its time. Neither
  // compiles anything.
  [[nodiscard]] size_t lanes_for(size_t jobs) const;
  [[nodiscard]] double cost_of_each(size_t jobs) const;

  // The plans, widest first, for a driver that weighs their costs. Asking plans them all. A lazy ladder has
  // none until its lanes pay, and then keeps them.
  [[nodiscard]] size_t rung_count() const;
  [[nodiscard]] const Choice& choice(size_t rung) const;

  // Compiles every kernel, and describes those in use, widest first.
  [[nodiscard]] std::vector<KernelReport> report() const;

  // The kernel on the device that the key names. Throws codegen::Unsupported if its results are wrong.
  [[nodiscard]] const DeviceKernel& on_device(Device& device) const;

 private:
  // What came of compiling a plan.
  struct Outcome {
    Kernel kernel;
    std::string fault;      // why the kernel can't be used, or empty
    bool too_wide = false;  // its lanes need more stack than a kernel may take
  };
  struct Rung {
    Choice choice;
    runtime::Once<Outcome> outcome;
  };
  // What came of planning.
  struct Rungs {
    Rungs(std::span<const Choice> choices, std::string cause);
    std::vector<Rung> list;  // widest first
    std::string fault;       // why `auto` has none
  };

  [[nodiscard]] std::vector<Choice> plan(unsigned most_lanes, std::string& fault) const;
  [[nodiscard]] const Rungs& last_rung() const;
  [[nodiscard]] const Rungs& wide_rungs() const;
  [[nodiscard]] std::span<const Rung> wide_rungs_for(size_t jobs) const;
  [[nodiscard]] const Choice* choice_for(size_t jobs) const;

  [[nodiscard]] std::unique_ptr<Outcome> build(const Choice& choice) const;
  [[nodiscard]] const Outcome& outcome_of(const Rung& rung) const;
  [[nodiscard]] const Kernel& portable_for(size_t jobs, const Kernel& single) const;
  [[nodiscard]] const Kernel& best_rung_for(size_t jobs) const;
  [[nodiscard]] const Kernel& compiled_for(size_t jobs) const;
  [[nodiscard]] const Kernel& find_for(size_t jobs) const;

  [[nodiscard]] bool one_lane_pays() const;
  [[nodiscard]] bool lanes_pay() const { return expected_.load(std::memory_order_relaxed) >= due_.lanes; }
  [[nodiscard]] bool narrower_pays() const {
    return spent_on_spares_.load(std::memory_order_relaxed) >= due_.lanes;
  }
  [[nodiscard]] size_t together(size_t jobs) const { return lanes_pay() && !needs_tree_ ? jobs : 1; }
  void count(std::atomic<uint64_t>& total, double compressions) const;
  [[nodiscard]] const Kernel& kernel_in_mid_call(double compressions) const;

  KernelKey key_;
  codegen::Regions regions_ = codegen::regions_of(key_.spec, key_.shape);
  size_t blocks_ = codegen::block_count(key_.spec, key_.shape);
  Kernel portable_, portable_lanes_;
  runtime::Once<Rungs> last_, wide_;  // the rung of one lane, and those above it
  runtime::Once<DeviceKernel> on_device_;

  // A lazy ladder and a long layout's use the rungs of another, so that no kernel is compiled twice.
  std::shared_ptr<const Ladder> lender_;
  const Ladder* source_ = this;  // of the rungs

  std::vector<runtime::Once<Kernel>> long_layouts_;  // by their lanes; empty unless the layout is long
  bool needs_tree_ = false;                          // A tree's jobs run in turn.

  Payback due_;  // 0 unless the ladder is lazy
  mutable std::atomic<uint64_t> expected_ = 0, stood_in_for_ = 0, spent_on_spares_ = 0;  // compressions
  mutable std::atomic<const Kernel*> one_lane_ = nullptr;  // once it is compiled
  Kernel stand_in_;
};

}  // namespace hashjit::engine
