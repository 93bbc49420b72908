// A kernel that is ready for use. Calling one takes no lock and allocates nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "engine/kernels/provider.hpp"

namespace hashjit::engine {

// Equal keys give the same kernels.
struct KernelKey {
  spec::Spec spec;
  codegen::Shape shape;
  KernelSettings settings;
  bool wipe = false;    // the work has a secret key, so no trace of it may stay in registers or on the stack
  uint64_t device = 0;  // a Device's identity, or 0 for the CPU

  bool operator==(const KernelKey& other) const;
};

struct KernelReport {
  Backend backend = Backend::portable;
  size_t lanes = 1;
  size_t min_jobs = 1;
  std::optional<codegen::Plan> plan;  // none for the portable code and a device
  std::string reason;
  size_t code_size = 0;
  double compile_seconds = 0;  // the check included
  std::string fallback;        // why the kernel stands in for a better one, or empty
  bool on_device = false;      // such a kernel has no lanes and no plan of ours
  double cost = 0;             // the planner's estimate of an iteration, in cycles
};

class Kernel {
 public:
  Kernel() = default;
  // A kernel with no code is the portable one. The key must outlive the kernel.
  Kernel(const KernelKey& key, KernelReport report, Generated code = {});
  // A kernel that does its work by calling others, which wipe their traces and mark what they write.
  using Routine = std::function<void(const codegen::Lane* lanes, uint64_t count)>;
  Kernel(KernelReport report, Routine routine);

  void operator()(const codegen::Lane* lanes, uint64_t count) const {
    if (direct_ != nullptr) [[likely]] {
      call_generated(direct_, lanes, count);
    } else {
      run_indirectly(lanes, count);
    }
  }
  [[nodiscard]] size_t lanes() const { return report_.lanes; }
  // The code, if a caller may jump straight to it. Null for the portable backend, for a routine, for keyed
  // work, whose traces must be wiped, and under MemorySanitizer, which must be told what was written.
  [[nodiscard]] codegen::KernelFunction direct() const { return direct_; }
  [[nodiscard]] bool portable() const { return report_.backend == Backend::portable; }
  [[nodiscard]] const KernelReport& report() const { return report_; }

 private:
  void run_indirectly(const codegen::Lane* lanes, uint64_t count) const;
  void run_slowly(const codegen::Lane* lanes, uint64_t count) const;

  codegen::KernelFunction direct_ = nullptr, self_wiping_ = nullptr;
  KernelReport report_;
  Generated code_;
  Routine routine_;
  const KernelKey* key_ = nullptr;
  bool needs_marking_ = false;
};

}  // namespace hashjit::engine
