// Finds OpenCL. A container often has NVIDIA's driver with no loader, or with no file that names it to one.
#include "engine/kernels/providers/opencl_calls.hpp"

#include <optional>
#include <utility>

namespace hashjit::engine {
namespace {

using codegen::Unsupported;

OpenCl through_loader() {
  const Library loader{"/System/Library/Frameworks/OpenCL.framework/OpenCL", "OpenCL.dll", "libOpenCL.so.1"};
  auto platforms = listed_ids<cl_platform_id>(loader.find<decltype(clGetPlatformIDs)>("clGetPlatformIDs"));
  if (platforms.empty()) throw Unsupported("no OpenCL driver is installed");
  return {loader, std::move(platforms)};
}

// Does a loader's work, as the extension cl_khr_icd describes it: a platform starts with its table's address.
std::optional<OpenCl> through_nvidia_driver() try {
  const Library driver{"libnvidia-opencl.so.1"};
  void* const list =
      driver.find<void*(const char*)>("clGetExtensionFunctionAddress")("clIcdGetPlatformIDsKHR");
  if (list == nullptr) return std::nullopt;
  const auto platforms = listed_ids<cl_platform_id>(reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(list));
  if (platforms.empty()) return std::nullopt;
  return OpenCl{driver, {platforms[0]}, *reinterpret_cast<const cl_icd_dispatch* const*>(platforms[0])};
} catch (const Unsupported&) {
  return std::nullopt;
}

// Where both ways fail, the loader's cause is the one that helps.
OpenCl find_opencl() try { return through_loader(); } catch (const Unsupported&) {
  if (std::optional<OpenCl> driver = through_nvidia_driver()) return *driver;
  throw;
}

}  // namespace

const OpenCl& cl() {
  static const OpenCl found = find_opencl();
  return found;
}

}  // namespace hashjit::engine
