// Finds the process's devices once, and numbers them.
#include "engine/kernels/providers/opencl_provider.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "runtime/lasting.hpp"
#include "runtime/locks.hpp"

namespace hashjit::engine {
namespace {

using OwnedDevices = std::vector<std::unique_ptr<Device>>;
constinit runtime::Lasting<std::array<runtime::Once<OwnedDevices>, 2>> found_devices;  // for each plan

Device& numbered(const std::vector<Device*>& devices, unsigned number) {
  if (number <= devices.size()) return *devices[std::max(number, 1U) - 1];
  std::string list;
  for (size_t i = 0; i < devices.size(); ++i)
    list += fmt::format("{} {} is {}", i == 0 ? ":" : ";", i + 1, devices[i]->name());
  throw codegen::Unsupported(fmt::format("there is no device {}{}", number, list));
}

}  // namespace

constinit const Provider opencl_provider = {.device = opencl_device};

#ifndef HASHJIT_OPENCL
std::vector<std::unique_ptr<Device>> find_opencl_devices(bool /*multiplier*/) {
  throw codegen::Unsupported("it is not built in; configure with -DHASHJIT_OPENCL=ON");
}
#endif

std::vector<Device*> opencl_devices(bool multiplier) {
  refuse_inherited_drivers();
#ifdef HASHJIT_OPENCL
  note_drivers_loaded();
#endif
  std::vector<Device*> devices;
  const auto find = [&] { return std::make_shared<OwnedDevices>(find_opencl_devices(multiplier)); };
  for (const auto& device : found_devices.value[multiplier ? 1 : 0].get(find))
    devices.push_back(device.get());
  return devices;
}

Device& opencl_device(unsigned number) { return numbered(opencl_devices(), number); }

Device& opencl_device_with_multiplier(unsigned number) { return numbered(opencl_devices(true), number); }

}  // namespace hashjit::engine
