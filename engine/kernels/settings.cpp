// Finds the provider that the options name, and asks it whether it can serve this host and this spec.
#include "engine/kernels/settings.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "engine/kernels/lane_room.hpp"
#include "engine/kernels/providers/llvm.hpp"
#include "engine/kernels/providers/native.hpp"
#include "engine/kernels/providers/opencl_provider.hpp"
#include "engine/kernels/providers/portable.hpp"
#include "runtime/executable.hpp"
#include "spec/source.hpp"

namespace hashjit::engine {
namespace {

KernelSettings host_settings() {
  const runtime::Cpu cpu = visible_cpu();
  return {.provider = native_provider,
          .machine = target_of(cpu),
          .no_code = cpu.arch ? "" : "hashjit generates no code for this architecture",
          .strict = strictness_wanted()};
}

std::string execution_obstacle() {
  try {
    const runtime::Executable probe(std::array<uint8_t, 1>{});
    return "";
  } catch (const runtime::ExecutionRefused& refusal) {
    return refusal.what();
  }
}

// Why a backend can't run here, for the spec if there is one, or empty. `auto` always can.
std::string backend_obstacle(const KernelSettings& host, Backend backend, const spec::Spec* spec,
                             unsigned device) {
  const Provider& provider = provider_of(backend);
  try {
    if (provider.device != nullptr) provider.device(device);
  } catch (const codegen::Unsupported& obstacle) {
    return obstacle.what();
  }
  if (backend == Backend::automatic || !provider.generates_code()) return "";
  if (!host.no_code.empty()) return host.no_code;
  const std::string cause = provider.obstacle(host.machine, backend, spec);
  return cause.empty() ? execution_obstacle() : cause;
}

// The one key of a device's plan, which chooses among the forms of that device.
bool multiplier_wanted(std::string_view option_text) {
  for (const auto& [key, value] : spec::read_settings(option_text)) {
    if (key == "multiplier") return spec::read_number(key, value, 0, 1) != 0;
  }
  return false;
}

}  // namespace

const Provider& provider_of(Backend backend) {
  switch (backend) {
    case Backend::portable: return portable_provider;
    case Backend::llvm: return llvm_provider;
    case Backend::opencl: return opencl_provider;
    default: return native_provider;
  }
}

runtime::Cpu visible_cpu() {
  const codegen::Features hidden = hidden_features();
  runtime::Cpu cpu = runtime::host_cpu();
  cpu.features = usable_features(cpu.features, hidden);
  return cpu;
}

bool runs_here(const codegen::Target& target) {
  const runtime::Cpu cpu = visible_cpu();
  return cpu.arch == target.arch && cpu.features.has_all(target.features);
}

TuningKey tuning_key(const spec::Spec& spec, Backend backend) {
  return {spec, backend, visible_cpu(), HASHJIT_VERSION, HASHJIT_PLANNER};
}

Settings settle(const spec::Spec& spec, std::string_view option_text) {
  Settings settings{host_settings()};
  const ParsedOptions options = read_options(option_text);
  const Provider& provider = provider_of(options.backend);
  if (options.device != 0 && provider.device == nullptr)
    throw std::invalid_argument("device: only the backend opencl has devices");
  if (const std::string cause = backend_obstacle(settings.kernels, options.backend, &spec, options.device);
      !cause.empty()) {
    throw codegen::Unsupported(options.backend_origin + "can't use the backend " +
                               std::string(to_string(options.backend)) + ": " + cause);
  }
  settings.backend = options.backend;
  if (provider.device != nullptr) {
    settings.device = multiplier_wanted(option_text) ? &opencl_device_with_multiplier(options.device)
                                                     : &provider.device(options.device);
  } else {
    settings.kernels.backend = options.backend;
    settings.kernels.provider = provider;
  }
  settings.kernels.lanes = options.lanes;
  settings.kernels.lazy = options.lazy && options.backend == Backend::automatic;
  settings.threads.asked = options.threads;
  if (options.threads != 1) settings.threads.quota = runtime::cpu_quota();
  settings.tuned = options.tuned;
  if (settings.tuned) {
    Tuning tuning = load_tuning(tuning_key(spec, settings.kernels.backend));
    settings.kernels.tuned_plans = std::move(tuning.plans);
    settings.tuning = std::move(tuning.note);
  }
  return settings;
}

KernelSettings settings_to_inspect(const spec::Spec& spec, Backend backend, unsigned lanes,
                                   std::optional<codegen::Arch> arch) {
  KernelSettings settings = arch ? KernelSettings{.machine = codegen::full_target(*arch)} : host_settings();
  settings.backend = backend;
  settings.provider = provider_of(backend);
  settings.lanes = lanes_within_room(spec, lanes);
  if (arch || !settings.provider.is_native) return settings;
  settings.tuned_plans = load_tuning(tuning_key(spec, backend)).plans;
  if (!obstacle(settings.machine, backend).empty()) {
    using enum codegen::Arch;
    const bool is_x86 = std::ranges::count(codegen::native_backends(x86_64), backend) != 0;
    settings.machine = codegen::full_target(is_x86 ? x86_64 : aarch64);
  }
  return settings;
}

std::vector<Backend> running_backends() {
  const KernelSettings host = host_settings();
  std::vector<Backend> backends = nameable_backends();
  std::erase_if(backends,
                [&](Backend backend) { return !backend_obstacle(host, backend, nullptr, 0).empty(); });
  return backends;
}

}  // namespace hashjit::engine
