// An OpenCL driver for one thread, with the shape of an H100. Like NVIDIA's, it is reached through its table.
// It hashes with the portable code, and only when it is waited for. It writes what it is asked to the file
// `calls`, and takes two variables:
//   MOCK_NANOSECONDS  the time that it reports for an iteration; without this it reports none
//   MOCK_FAIL         the one step that fails, such as `kernel 3`
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <fstream>
#include <functional>
#include <list>
#include <map>
#include <string>
#include <vector>

#include "codegen/shape.hpp"
#include "engine/kernels/providers/portable.hpp"
#include "spec/spec.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): OpenCL names these
struct _cl_platform_id {
  const cl_icd_dispatch* table;
};
struct _cl_device_id {};
struct _cl_context {};
struct _cl_program {
  std::string source;
};
struct _cl_mem {
  std::vector<uint8_t> bytes;
  bool is_mapped = false;
  int users = 0;  // commands that have yet to run
};
struct _cl_kernel {
  hashjit::spec::Spec spec;
  hashjit::codegen::Shape shape;
  std::array<cl_mem, 5> buffers{};
  std::array<cl_uint, 3> numbers{};
};
struct _cl_event {
  cl_command_queue queue;
  std::vector<cl_mem> buffers;
  std::function<cl_int(cl_event)> work;
  cl_int status = CL_QUEUED;
  cl_ulong nanoseconds = 0;
};
struct _cl_command_queue {
  bool is_profiled;
  std::deque<cl_event> waiting;
};
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace {

using hashjit::codegen::Shape;

struct Driver {
  _cl_device_id device;
  _cl_context context;
  std::list<_cl_program> programs;
  std::list<_cl_kernel> kernels;
  std::list<_cl_command_queue> queues;
  std::list<_cl_mem> buffers;
  std::list<_cl_event> events;
  std::map<std::string, int> steps;
  int waiting_kernels = 0;
  std::ofstream calls{"calls"};
};

// The library may release a kernel while the process exits, so the driver is never destroyed.
Driver& driver() {
  static auto* const only = new Driver;
  return *only;
}

void note(const std::string& line) { driver().calls << line << '\n' << std::flush; }

bool fails(const std::string& step) {
  const char* const failing = std::getenv("MOCK_FAIL");
  return failing != nullptr && failing == step + " " + std::to_string(++driver().steps[step]);
}

template <class Value>
cl_int answer(const Value& value, size_t room, void* out) {
  if (room < sizeof value) return CL_INVALID_VALUE;
  std::memcpy(out, &value, sizeof value);
  return CL_SUCCESS;
}

template <class Id>
cl_int list_one(Id id, Id* ids, cl_uint* count) {
  if (ids != nullptr) *ids = id;
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

cl_int device_info(cl_device_id /*device*/, cl_device_info key, size_t room, void* out, size_t* /*size*/) {
  switch (key) {
    case CL_DEVICE_NAME: return answer("mock", room, out);
    case CL_DEVICE_TYPE: return answer(cl_device_type{CL_DEVICE_TYPE_GPU}, room, out);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE: return answer(cl_bool{CL_TRUE}, room, out);
    case CL_DEVICE_MAX_COMPUTE_UNITS: return answer(cl_uint{132}, room, out);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return answer(size_t{1024}, room, out);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return answer(cl_ulong{20} << 30, room, out);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return answer(cl_ulong{80} << 30, room, out);
    default: return CL_INVALID_VALUE;
  }
}

// A kernel's heading names its spec and its shape.
cl_kernel create_kernel(cl_program program, const char* /*name*/, cl_int* /*status*/) {
  const auto fact = [&source = program->source](const std::string& key) {
    const size_t begin = source.find_first_not_of(' ', source.find(key) + key.size());
    return source.substr(begin, source.find('\n', begin) - begin);
  };
  const hashjit::spec::Spec spec = hashjit::spec::parse(fact("// spec"));
  driver().kernels.push_back({spec, hashjit::codegen::parse_shape(spec, fact("// shape"))});
  return &driver().kernels.back();
}

cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  void* const place =
      index < 5 ? static_cast<void*>(&kernel->buffers.at(index)) : &kernel->numbers.at(index - 5);
  std::memcpy(place, value, size);
  return CL_SUCCESS;
}

cl_mem create_buffer(cl_context /*context*/, cl_mem_flags /*flags*/, size_t size, void* /*host*/,
                     cl_int* status) {
  if (fails("buffer")) {
    *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
  }
  note("buffer " + std::to_string(size));
  driver().buffers.push_back({std::vector<uint8_t>(size)});
  return &driver().buffers.back();
}

cl_int release_buffer(cl_mem buffer) {
  if (buffer->users != 0 || buffer->is_mapped) note("misuse: a buffer in use was released");
  return CL_SUCCESS;
}

cl_int submit(_cl_event command, cl_event* event) {
  std::erase(command.buffers, nullptr);
  for (cl_mem buffer : command.buffers) ++buffer->users;
  *event = &driver().events.emplace_back(std::move(command));
  (*event)->queue->waiting.push_back(*event);
  return CL_SUCCESS;
}

cl_int finish_queue(cl_command_queue queue) {
  for (; !queue->waiting.empty(); queue->waiting.pop_front()) {
    cl_event command = queue->waiting.front();
    command->status = command->work(command);
    for (cl_mem buffer : command->buffers) --buffer->users;
  }
  return CL_SUCCESS;
}

cl_int submit_copy(const std::string& step, cl_command_queue queue, cl_mem buffer, const void* host,
                   const void* from, void* to, size_t size, cl_event* event) {
  const auto pinned = std::ranges::find_if(
      driver().buffers, [&](const _cl_mem& each) { return each.is_mapped && each.bytes.data() == host; });
  if (pinned == driver().buffers.end()) return CL_INVALID_HOST_PTR;
  if (size > buffer->bytes.size() || size > pinned->bytes.size()) return CL_INVALID_VALUE;
  note(step + " " + std::to_string(size));
  const auto copy = [=](cl_event /*self*/) {
    if (fails(step)) return CL_OUT_OF_RESOURCES;
    std::memcpy(to, from, size);
    return CL_COMPLETE;
  };
  return submit({queue, {buffer, &*pinned}, copy}, event);
}

// Gives the most iterations of any job. These tests have no counters.
uint32_t hash_jobs(const _cl_kernel& kernel) {
  const auto bytes = [&](size_t argument, size_t offset) {
    return kernel.buffers[argument] != nullptr ? &kernel.buffers[argument]->bytes[offset] : nullptr;
  };
  const size_t size = hashjit::codegen::regions_of(kernel.spec, kernel.shape).output.size;
  const size_t state_stride = kernel.shape == Shape::blocks() ? size : 0;
  uint32_t most = 0;
  for (size_t job = 0; job < kernel.numbers[0]; ++job) {
    uint32_t count = 1;
    if (kernel.shape.kind != Shape::Kind::batch) std::memcpy(&count, bytes(4, job * 4), 4);
    const hashjit::codegen::Lane lane{bytes(0, job * state_stride), bytes(1, job * kernel.numbers[1]),
                                      nullptr, bytes(3, job * size)};
    hashjit::engine::run_portably(kernel.spec, kernel.shape, &lane, 1, count);
    most = std::max(most, count);
  }
  return most;
}

cl_int submit_kernel(cl_command_queue queue, cl_kernel handle, cl_uint /*dimensions*/,
                     const size_t* /*offset*/, const size_t* items, const size_t* group, cl_uint /*count*/,
                     const cl_event* /*waits*/, cl_event* event) {
  if (*items % *group != 0 || *items < handle->numbers[0]) return CL_INVALID_WORK_GROUP_SIZE;
  if (fails("start")) return CL_OUT_OF_RESOURCES;
  if (++driver().waiting_kernels > 1) note("overlap " + std::to_string(driver().waiting_kernels));
  const auto run = [kernel = *handle](cl_event self) {
    --driver().waiting_kernels;
    if (fails("kernel")) return CL_OUT_OF_RESOURCES;
    const uint32_t iterations = hash_jobs(kernel);
    note((kernel.shape == Shape::chain() ? "chains " : "messages ") + std::to_string(kernel.numbers[0]));
    note("iterations " + std::to_string(iterations));
    if (const char* const each = std::getenv("MOCK_NANOSECONDS"))
      self->nanoseconds = iterations * std::stoul(each);
    return CL_COMPLETE;
  };
  return submit({queue, {handle->buffers.begin(), handle->buffers.end()}, run}, event);
}

// Each command starts a whole second after it was queued.
cl_int profile(cl_event event, cl_profiling_info key, size_t room, void* out, size_t* /*size*/) {
  if (!event->queue->is_profiled || event->nanoseconds == 0) return CL_PROFILING_INFO_NOT_AVAILABLE;
  const cl_ulong start = key >= CL_PROFILING_COMMAND_START ? 1'000'000'000 : 0;
  return answer(start + (key == CL_PROFILING_COMMAND_END ? event->nanoseconds : 0), room, out);
}

cl_icd_dispatch make_table() {
  const auto succeed = [](auto...) { return CL_SUCCESS; };
  cl_icd_dispatch table{};
  table.clGetDeviceIDs = [](auto, auto, auto, cl_device_id* ids, cl_uint* count) {
    return list_one(&driver().device, ids, count);
  };
  table.clGetDeviceInfo = device_info;
  table.clCreateContext = [](auto...) { return &driver().context; };
  table.clCreateCommandQueue = [](auto, auto, cl_command_queue_properties properties, auto) {
    driver().queues.push_back({(properties & CL_QUEUE_PROFILING_ENABLE) != 0, {}});
    return &driver().queues.back();
  };
  table.clCreateProgramWithSource = [](auto, auto, const char** texts, auto, auto) {
    driver().programs.push_back({texts[0]});
    return &driver().programs.back();
  };
  table.clBuildProgram = succeed;
  table.clCreateKernel = create_kernel;
  table.clGetKernelWorkGroupInfo = [](auto, auto, auto, size_t room, void* out, auto) {
    return answer(size_t{256}, room, out);
  };
  table.clSetKernelArg = set_argument;
  table.clCreateBuffer = create_buffer;
  table.clEnqueueMapBuffer = [](auto, cl_mem buffer, auto...) -> void* {
    buffer->is_mapped = true;
    return buffer->bytes.data();
  };
  table.clEnqueueUnmapMemObject = [](auto, cl_mem buffer, auto...) {
    if (buffer->users != 0) note("misuse: a buffer in use was unmapped");
    buffer->is_mapped = false;
    return CL_SUCCESS;
  };
  table.clEnqueueWriteBuffer = [](auto queue, cl_mem buffer, auto, auto, size_t size, const void* host, auto,
                                  auto, cl_event* event) {
    return submit_copy("upload", queue, buffer, host, host, buffer->bytes.data(), size, event);
  };
  table.clEnqueueReadBuffer = [](auto queue, cl_mem buffer, auto, auto, size_t size, void* host, auto, auto,
                                 cl_event* event) {
    return submit_copy("download", queue, buffer, host, buffer->bytes.data(), host, size, event);
  };
  table.clEnqueueNDRangeKernel = submit_kernel;
  table.clFlush = succeed;
  table.clFinish = finish_queue;
  // Only a command's own status tells of its failure.
  table.clWaitForEvents = [](auto, const cl_event* events) { return finish_queue(events[0]->queue); };
  table.clGetEventInfo = [](cl_event event, auto, size_t room, void* out, auto) {
    return answer(event->status, room, out);
  };
  table.clGetEventProfilingInfo = profile;
  table.clReleaseMemObject = release_buffer;
  table.clReleaseCommandQueue = succeed;
  table.clReleaseContext = succeed;
  table.clReleaseEvent = succeed;
  table.clReleaseKernel = succeed;
  table.clReleaseProgram = succeed;
  return table;
}

cl_int list_platforms(cl_uint /*room*/, cl_platform_id* ids, cl_uint* count) {
  static const cl_icd_dispatch table = make_table();
  static _cl_platform_id platform{&table};
  return list_one(&platform, ids, count);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* func_name) {
  return std::strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0 ? reinterpret_cast<void*>(list_platforms)
                                                               : nullptr;
}
