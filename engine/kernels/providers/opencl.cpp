// OpenCL 1.2, through the system's loader. A launch copies in, runs and copies out, so no device holds state.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <system_error>

#include "codegen/outputs/outputs.hpp"
#include "engine/kernels/providers/library.hpp"
#include "engine/kernels/providers/opencl_provider.hpp"
#include "spec/text.hpp"

namespace hashjit::engine {
namespace {

using codegen::Shape;
using codegen::Unsupported;

struct OpenCl {
  Library library{"libOpenCL.so.1"};
  HASHJIT_IMPORT(clBuildProgram);
  HASHJIT_IMPORT(clCreateBuffer);
  HASHJIT_IMPORT(clCreateCommandQueue);
  HASHJIT_IMPORT(clCreateContext);
  HASHJIT_IMPORT(clCreateKernel);
  HASHJIT_IMPORT(clCreateProgramWithSource);
  HASHJIT_IMPORT(clEnqueueNDRangeKernel);
  HASHJIT_IMPORT(clEnqueueReadBuffer);
  HASHJIT_IMPORT(clGetDeviceIDs);
  HASHJIT_IMPORT(clGetDeviceInfo);
  HASHJIT_IMPORT(clGetKernelWorkGroupInfo);
  HASHJIT_IMPORT(clGetPlatformIDs);
  HASHJIT_IMPORT(clGetProgramBuildInfo);
  HASHJIT_IMPORT(clReleaseCommandQueue);
  HASHJIT_IMPORT(clReleaseContext);
  HASHJIT_IMPORT(clReleaseKernel);
  HASHJIT_IMPORT(clReleaseMemObject);
  HASHJIT_IMPORT(clReleaseProgram);
  HASHJIT_IMPORT(clSetKernelArg);
};

const OpenCl& cl() {
  static const OpenCl loaded;
  return loaded;
}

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

// A launch has five buffers, and the display needs memory too. More than 64 MiB saves nothing.
size_t buffer_size_of(cl_device_id device) {
  return std::min({info<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                   info<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE) / 16, cl_ulong{64} << 20});
}

class OpenClDevice final : public Device {
 public:
  OpenClDevice(cl_device_id id, bool multiplier)
      : Device(name_of(id) + (multiplier ? " with multiplier=1" : ""), buffer_size_of(id)),
        id_(id),
        multiplier_(multiplier) {}

 private:
  template <class Handle>
  using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

  void check(cl_int status, std::string_view step) const {
    if (status == CL_SUCCESS) return;
    const std::string cause =
        fmt::format("the device {} failed to {} (OpenCL error {})", name(), step, status);
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
        status == CL_OUT_OF_HOST_MEMORY)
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
    const std::lock_guard lock(launching_);
    if (!context_)
      context_ =
          create("open", cl().clReleaseContext, cl().clCreateContext, nullptr, 1U, &id_, nullptr, nullptr);
    if (!queue_)
      queue_ = create("open", cl().clReleaseCommandQueue, cl().clCreateCommandQueue, context_.get(), id_, 0U);
  }

  std::function<void(const Launch&)> compile(const spec::Spec& spec, const Shape& shape) override {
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
      run(kernel.get(), group, launch);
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

  [[nodiscard]] Owned<cl_mem> upload(std::span<const std::byte> bytes) const {
    if (bytes.empty()) return nullptr;
    return create("allocate memory", cl().clReleaseMemObject, cl().clCreateBuffer, context_.get(),
                  cl_mem_flags{CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR}, bytes.size(),
                  const_cast<std::byte*>(bytes.data()));
  }

  void run(cl_kernel kernel, size_t group, const Launch& launch) {
    const std::lock_guard lock(launching_);
    const std::array buffers = {upload(as_bytes(launch.states)), upload(as_bytes(launch.inputs)),
                                upload(as_bytes(launch.counters)), upload(as_bytes(launch.outputs)),
                                upload(as_bytes(launch.counts))};
    cl_uint index = 0;
    for (const Owned<cl_mem>& buffer : buffers) {
      cl_mem handle = buffer.get();
      check(cl().clSetKernelArg(kernel, index++, sizeof(cl_mem), &handle), "take a buffer");
    }
    for (const cl_uint number : {launch.jobs, launch.inputs.size() / launch.jobs})
      check(cl().clSetKernelArg(kernel, index++, sizeof number, &number), "take a count");

    const size_t items = (launch.jobs + group - 1) / group * group;
    check(cl().clEnqueueNDRangeKernel(queue_.get(), kernel, 1, nullptr, &items, &group, 0, nullptr, nullptr),
          "start a kernel");
    check(cl().clEnqueueReadBuffer(queue_.get(), buffers[3].get(), CL_TRUE, 0, launch.outputs.size(),
                                   launch.outputs.data(), 0, nullptr, nullptr),
          "finish a kernel");
  }

  cl_device_id id_;
  bool multiplier_;
  Owned<cl_context> context_;
  Owned<cl_command_queue> queue_;
  std::mutex launching_;  // a kernel holds its arguments
};

// A call that fails lists nothing, so one broken driver doesn't hide the others.
template <class Id, class List>
std::vector<Id> listed(const List& list) {
  cl_uint count = 0;
  if (list(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Id> ids(count);
  if (list(count, ids.data(), nullptr) != CL_SUCCESS) ids.clear();
  return ids;
}

}  // namespace

std::vector<std::unique_ptr<Device>> find_opencl_devices(bool multiplier) {
  const std::vector<cl_platform_id> platforms = listed<cl_platform_id>(cl().clGetPlatformIDs);
  if (platforms.empty()) throw Unsupported("no OpenCL driver is installed");
  std::vector<cl_device_id> ids;
  for (cl_platform_id platform : platforms) {
    for (cl_device_id id :
         listed<cl_device_id>(std::bind_front(cl().clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL))) {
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
