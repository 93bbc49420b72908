// Makes a device's kernels, and keeps a child of `fork` away from the drivers that its parent loaded.
#include "engine/kernels/device.hpp"

#include <atomic>

#include "runtime/locks.hpp"

namespace hashjit::engine {
namespace {

constinit std::atomic<uint64_t> devices_made = 0;
constinit std::atomic<bool> drivers_loaded = false, inherited = false;
[[maybe_unused]] const bool fork_handler =
    runtime::call_around_fork(nullptr, nullptr, [] { inherited = drivers_loaded.load(); });

// Any call may push a kernel out of the cache, in a child too, which must leave the driver alone.
void free_device_kernel(const DeviceKernel* kernel) {
  const runtime::NoCancellation no_cancellation;
  if (!inherited) delete kernel;
}

}  // namespace

void note_drivers_loaded() { drivers_loaded = true; }

void refuse_inherited_drivers() {
  if (inherited)
    throw codegen::Unsupported("OpenCL can't be used in a child that was forked after its parent used it");
}

Device::Device(std::string name, size_t buffer_size, size_t jobs_to_fill)
    : name_(std::move(name)),
      buffer_size_(buffer_size),
      jobs_to_fill_(jobs_to_fill),
      identity_(++devices_made) {}

std::shared_ptr<DeviceKernel> Device::make_kernel(const spec::Spec& spec, const codegen::Shape& shape) {
  return {new DeviceKernel{spec, shape, compile(spec, shape)}, free_device_kernel};
}

KernelReport Device::report(const DeviceKernel& kernel, Backend backend) const {
  return {.backend = backend,
          .reason = "one job for each work item of the device " + name_,
          .compile_seconds = kernel.compile_seconds,
          .on_device = true};
}

}  // namespace hashjit::engine
