// A device that does many jobs at once in memory of its own, such as a GPU under the backend opencl.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "codegen/shape.hpp"
#include "engine/kernels/kernel.hpp"
#include "spec/spec.hpp"

namespace hashjit::engine {

// What one launch of a kernel reads and writes. Jobs lie back to back, and each has an equal part of
// `inputs`.
struct Launch {
  size_t jobs = 0;
  std::span<const uint8_t> states;  // of each job for `blocks`; otherwise the midstates that all share
  std::span<const uint8_t> inputs;
  std::span<const uint64_t> counters;
  std::span<const uint32_t> counts;  // of each job's blocks or iterations; none for a batch
  std::span<uint8_t> outputs;
  bool reads_outputs = true;  // False saves their upload, where the kernel only writes them, and writes all.
};

// Waits for a launch, writes its outputs, and gives the seconds that the kernel itself ran. Where the device
// fails, it throws and has written nothing. Call it once, or drop it to give the launch up.
using FinishLaunch = std::function<double()>;
// Returns once it has read all that the launch names, and leaves the device at work.
using StartLaunch = std::function<FinishLaunch(const Launch&)>;

struct DeviceKernel {
  spec::Spec spec;
  codegen::Shape shape;
  StartLaunch start;
  double compile_seconds = 0;  // the check included

  // Starts and finishes.
  double launch(const Launch& work) const { return start(work)(); }  // NOLINT(modernize-use-nodiscard)
};

class Device {
 public:
  Device(std::string name, size_t buffer_size, size_t jobs_to_fill = 1024);
  virtual ~Device() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  // The most bytes for one of a launch's buffers.
  [[nodiscard]] size_t buffer_size() const { return buffer_size_; }
  // So many jobs at once keep every part of the device busy.
  [[nodiscard]] size_t jobs_to_fill() const { return jobs_to_fill_; }
  // No two devices of a process ever have the same, though one may take another's address.
  [[nodiscard]] uint64_t identity() const { return identity_; }

  // The kernel is neither kept nor checked: `Ladder::on_device` does both. Any thread may call it.
  std::shared_ptr<DeviceKernel> make_kernel(const spec::Spec& spec, const codegen::Shape& shape);
  [[nodiscard]] KernelReport report(const DeviceKernel& kernel, Backend backend) const;

 private:
  virtual StartLaunch compile(const spec::Spec& spec, const codegen::Shape& shape) = 0;

  std::string name_;
  size_t buffer_size_, jobs_to_fill_;
  uint64_t identity_;
};

// A child of `fork` has none of a driver's threads, and would wait for them for ever. So once drivers are
// loaded, a child is turned away with codegen::Unsupported before it takes any of their locks.
void note_drivers_loaded();
void refuse_inherited_drivers();

}  // namespace hashjit::engine
