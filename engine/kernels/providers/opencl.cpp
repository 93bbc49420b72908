// A device of OpenCL 1.2. A launch copies in, runs and copies out, so no device holds state. The driver sees
// only staging memory of ours, and so can never touch a caller's after an error.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <mutex>
#include <system_error>

#include "codegen/outputs/outputs.hpp"
#include "engine/kernels/providers/opencl_calls.hpp"
#include "engine/kernels/providers/opencl_provider.hpp"
#include "runtime/timer.hpp"
#include "spec/text.hpp"

namespace hashjit::engine {
namespace {

using codegen::Shape;
using codegen::Unsupported;

// Zero where the driver won't say.
template <class Value>
Value info(cl_device_id device, cl_device_info key) {
  Value value{};
  cl().clGetDeviceInfo(device, key, sizeof value, &value, nullptr);
  return value;
}

bool is_gpu(cl_device_id device) {
  return (info<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
}

std::string name_of(cl_device_id device) {
  const auto name = info<std::array<char, 1024>>(device, CL_DEVICE_NAME);
  const bool cpu = (info<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
  return fmt::format("{} ({})", spec::printable(spec::trim(name.data()), name.size()),
                     is_gpu(device) ? "GPU"
                     : cpu          ? "CPU"
                                    : "accelerator");
}

// A call has two launches of five buffers, and the display needs memory too. More than 64 MiB saves nothing.
size_t buffer_size_of(cl_device_id device) {
  return std::min({info<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE) / 2,
                   info<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE) / 32, cl_ulong{64} << 20});
}

// The largest group on each compute unit. AMD's groups stop at 256, though a unit runs several.
size_t jobs_to_fill_of(cl_device_id device) {
  return std::max<size_t>(info<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS), 1) *
         std::max<size_t>(info<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE), 1024);
}

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

// A kernel's argument, and the pinned memory that a card copies it from and to without the CPU.
struct StagedBuffer {
  size_t capacity = 0;
  Owned<cl_mem> on_device;
  std::shared_ptr<void> staging;
};

// All that one launch needs. Each slot has its own queue, so that its copies overlap another's kernel.
struct LaunchSlot {
  static constexpr size_t outputs = 3;  // among the buffers

  ~LaunchSlot() {
    if (queue) cl().clFinish(queue.get());
  }

  Owned<cl_command_queue> queue;
  std::array<StagedBuffer, 5> buffers;
  std::vector<Owned<cl_event>> events;  // of the uploads, the kernel and the download
};

// Zero where the driver won't say.
double seconds_of(cl_event event) {
  cl_ulong start = 0, end = 0;
  if (cl().clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr) != 0 ||
      cl().clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr) != 0)
    return 0;
  return end > start ? 1e-9 * static_cast<double>(end - start) : 0;
}

class OpenClDevice final : public Device {
 public:
  OpenClDevice(cl_device_id id, bool multiplier)
      : Device(name_of(id) + (multiplier ? " with multiplier=1" : ""), buffer_size_of(id),
               jobs_to_fill_of(id)),
        id_(id),
        multiplier_(multiplier) {}

 private:
  void check(cl_int status, std::string_view step) const {
    if (status == CL_SUCCESS) return;
    const std::string cause =
        fmt::format("the device {} failed to {} (OpenCL error {})", name(), step, status);
    // CL_OUT_OF_RESOURCES isn't among these, since NVIDIA's driver gives it for a kernel that was killed.
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY)
      throw std::system_error(std::make_error_code(std::errc::not_enough_memory), cause);
    throw Unsupported(cause);
  }

  // Each of OpenCL's constructors takes a place for its status last.
  template <class Handle, class... Parameters, class... Args>
  Owned<Handle> create(std::string_view step, cl_int (*release)(Handle), Handle (*make)(Parameters...),
                       Args... args) const {
    cl_int status = CL_SUCCESS;
    Handle handle = make(args..., &status);
    check(status, step);
    return {handle, release};
  }

  void open() {
    const std::lock_guard lock(mutex_);
    if (!context_)
      context_ =
          create("open", cl().clReleaseContext, cl().clCreateContext, nullptr, 1U, &id_, nullptr, nullptr);
  }

  StartLaunch compile(const spec::Spec& spec, const Shape& shape) override {
    open();
    const std::string source = codegen::emit_opencl(spec, shape, multiplier_),
                      entry = codegen::function_name(spec, shape);
    const char* text = source.c_str();
    const auto program = create("take a kernel", cl().clReleaseProgram, cl().clCreateProgramWithSource,
                                context_.get(), 1U, &text, nullptr);
    // Some drivers print their warnings.
    if (const cl_int status = cl().clBuildProgram(program.get(), 1, &id_, "-w", nullptr, nullptr);
        status != CL_SUCCESS)
      check(status, "compile a kernel: " + build_log(program.get()));
    const auto kernel =
        create("load a kernel", cl().clReleaseKernel, cl().clCreateKernel, program.get(), entry.c_str());
    constexpr cl_uint one = 1, place_of_one = 7;
    if (multiplier_) check(cl().clSetKernelArg(kernel.get(), place_of_one, sizeof one, &one), "take a count");

    // One size for every launch, since some drivers compile anew for each.
    constexpr size_t wanted_group = 64;
    size_t group = 1;
    check(cl().clGetKernelWorkGroupInfo(kernel.get(), id_, CL_KERNEL_WORK_GROUP_SIZE, sizeof group, &group,
                                        nullptr),
          "describe a kernel");
    return [this, kernel, group = std::min(group, wanted_group)](const Launch& launch) {
      return start(kernel.get(), group, launch);
    };
  }

  [[nodiscard]] std::string build_log(cl_program program) const {
    constexpr size_t shown = 400;
    size_t size = 0;
    cl().clGetProgramBuildInfo(program, id_, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    std::vector<char> log(size + 1);
    cl().clGetProgramBuildInfo(program, id_, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
    return spec::printable(spec::trim(log.data()), shown);
  }

  std::shared_ptr<LaunchSlot> take_slot() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) {
      auto slot = std::make_shared<LaunchSlot>();
      slot->queue = create("open", cl().clReleaseCommandQueue, cl().clCreateCommandQueue, context_.get(), id_,
                           cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE});
      return slot;
    }
    std::shared_ptr<LaunchSlot> slot = std::move(idle_.back());
    idle_.pop_back();
    return slot;
  }

  // A buffer at least doubles, so it is seldom made again. A kernel may load a whole word at its very end.
  void reserve(StagedBuffer& buffer, size_t size, const Owned<cl_command_queue>& queue) const {
    constexpr size_t least = 4096, slack = 16;
    if (size <= buffer.capacity) return;
    buffer = {};
    const size_t capacity = std::max(size, std::min(std::bit_ceil(std::max(size, least)), buffer_size()));
    const auto allocate = [&](cl_mem_flags flags) {
      return create("allocate memory", cl().clReleaseMemObject, cl().clCreateBuffer, context_.get(), flags,
                    capacity + slack, nullptr);
    };
    buffer.on_device = allocate(CL_MEM_READ_WRITE);
    const Owned<cl_mem> pinned = allocate(CL_MEM_ALLOC_HOST_PTR);
    cl_int status = CL_SUCCESS;
    void* const mapped =
        cl().clEnqueueMapBuffer(queue.get(), pinned.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, capacity,
                                0, nullptr, nullptr, &status);
    check(status, "map memory");
    buffer.staging.reset(mapped, [queue, pinned](void* memory) {
      cl().clEnqueueUnmapMemObject(queue.get(), pinned.get(), memory, 0, nullptr, nullptr);
      cl().clFinish(queue.get());
    });
    buffer.capacity = capacity;
  }

  // Each of OpenCL's commands takes its queue first, and the events to wait for and its own event last.
  template <class Command, class... Args>
  void enqueue(LaunchSlot& slot, std::string_view step, Command command, Args... args) const {
    cl_event event = nullptr;
    check(command(slot.queue.get(), args..., 0, nullptr, &event), step);
    slot.events.emplace_back(event, cl().clReleaseEvent);
  }

  void enqueue_kernel(LaunchSlot& slot, cl_kernel kernel, size_t group, const Launch& launch,
                      std::span<const cl_mem> buffers) {
    const std::lock_guard lock(mutex_);
    cl_uint index = 0;
    for (const cl_mem& buffer : buffers)
      check(cl().clSetKernelArg(kernel, index++, sizeof(cl_mem), &buffer), "take a buffer");
    for (const cl_uint number : {launch.jobs, launch.inputs.size() / launch.jobs})
      check(cl().clSetKernelArg(kernel, index++, sizeof number, &number), "take a count");
    const size_t items = (launch.jobs + group - 1) / group * group;
    enqueue(slot, "start a kernel", cl().clEnqueueNDRangeKernel, kernel, 1U, nullptr, &items, &group);
  }

  FinishLaunch start(cl_kernel kernel, size_t group, const Launch& launch) {
    const runtime::Timer timer;
    std::shared_ptr<LaunchSlot> slot = take_slot();
    const std::array arguments = {as_bytes(launch.states), as_bytes(launch.inputs), as_bytes(launch.counters),
                                  as_bytes(launch.outputs), as_bytes(launch.counts)};
    std::array<cl_mem, 5> handles{};
    for (size_t i = 0; i < arguments.size(); ++i) {
      const std::span<const std::byte> bytes = arguments[i];
      if (bytes.empty()) continue;
      StagedBuffer& buffer = slot->buffers[i];
      reserve(buffer, bytes.size(), slot->queue);
      handles[i] = buffer.on_device.get();
      if (i == LaunchSlot::outputs && !launch.reads_outputs) continue;
      std::memcpy(buffer.staging.get(), bytes.data(), bytes.size());
      enqueue(*slot, "take data", cl().clEnqueueWriteBuffer, handles[i], CL_FALSE, 0U, bytes.size(),
              buffer.staging.get());
    }
    enqueue_kernel(*slot, kernel, group, launch, handles);
    enqueue(*slot, "finish a kernel", cl().clEnqueueReadBuffer, handles[LaunchSlot::outputs], CL_FALSE, 0U,
            launch.outputs.size(), slot->buffers[LaunchSlot::outputs].staging.get());
    check(cl().clFlush(slot->queue.get()), "start a kernel");
    return [this, slot, timer, outputs = launch.outputs]() mutable {
      const double seconds = finish(std::move(slot), outputs);
      return seconds != 0 ? seconds : timer.seconds();
    };
  }

  // A download may succeed after its kernel was killed, so each command is asked. Only a slot whose launch
  // went well is used again.
  double finish(std::shared_ptr<LaunchSlot> slot, std::span<uint8_t> outputs) {
    constexpr size_t most_idle = 4;
    std::vector<cl_event> events(slot->events.size());
    std::ranges::transform(slot->events, events.begin(), [](const auto& owned) { return owned.get(); });
    const cl_int waited = cl().clWaitForEvents(events.size(), events.data());
    for (cl_event event : events) {
      cl_int status = CL_COMPLETE;
      check(cl().clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr),
            "describe a launch");
      check(std::min(status, CL_COMPLETE), "finish a kernel");
    }
    check(waited, "finish a kernel");
    const double seconds = seconds_of(events[events.size() - 2]);
    slot->events.clear();
    std::memcpy(outputs.data(), slot->buffers[LaunchSlot::outputs].staging.get(), outputs.size());
    const std::lock_guard lock(mutex_);
    if (idle_.size() < most_idle) idle_.push_back(std::move(slot));
    return seconds;
  }

  cl_device_id id_;
  bool multiplier_;
  Owned<cl_context> context_;
  std::vector<std::shared_ptr<LaunchSlot>> idle_;
  std::mutex mutex_;  // for those two, and since a kernel holds its arguments
};

}  // namespace

std::vector<std::unique_ptr<Device>> find_opencl_devices(bool multiplier) {
  std::vector<cl_device_id> ids;
  for (cl_platform_id platform : cl().platforms) {
    for (cl_device_id id :
         listed_ids<cl_device_id>(std::bind_front(cl().clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL))) {
      if (info<cl_bool>(id, CL_DEVICE_AVAILABLE) != 0 && info<cl_bool>(id, CL_DEVICE_COMPILER_AVAILABLE) != 0)
        ids.push_back(id);
    }
  }
  if (ids.empty()) throw Unsupported("the OpenCL drivers have no usable device");
  std::ranges::stable_partition(ids, is_gpu);
  std::vector<std::unique_ptr<Device>> devices;
  for (cl_device_id id : ids) devices.push_back(std::make_unique<OpenClDevice>(id, multiplier));
  return devices;
}

}  // namespace hashjit::engine
