// A hash's options, settled against the environment and the host.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/kernels/options.hpp"
#include "engine/kernels/provider.hpp"
#include "runtime/cpu.hpp"
#include "runtime/quota.hpp"

namespace hashjit::engine {

struct ThreadBudget {
  unsigned asked = 1;                  // the option; 0 is every core
  unsigned quota = runtime::no_quota;  // read once, so that hashing opens no file
};

struct Settings {
  KernelSettings kernels;
  Backend backend =
      Backend::automatic;  // as the user named it; beside a device, `kernels` are those of `auto`
  ThreadBudget threads = {};
  bool tuned = false;
  std::string tuning = {};  // where the tuned plans came from, or why there are none; empty unless `tuned`
  std::function<void(uint64_t done, uint64_t total)> progress =
      nullptr;               // for long calls; it may throw, to cancel
  Device* device = nullptr;  // for chains and equal-length batches; `kernels` then serve the rest
};

// The host, less what HASHJIT_DISABLE hides.
runtime::Cpu visible_cpu();

// Whether that CPU has every instruction that code for the target may use.
bool runs_here(const codegen::Target& target);

// Names the tuned plans that hold for that CPU and this build of hashjit.
TuningKey tuning_key(const spec::Spec& spec, Backend backend);

// The only list of the providers.
const Provider& provider_of(Backend backend);

// Reads the text of hashjit_compile's options. Throws codegen::Unsupported where a named backend can't serve
// the host or the spec.
Settings settle(const spec::Spec& spec, std::string_view option_text);

// Settings for code that is read and need not run. A named architecture has every feature, and gives the same
// code on any host. Without one the machine is this CPU, with its tuned plans, or the backend's own
// architecture where this CPU can't run the backend.
KernelSettings settings_to_inspect(const spec::Spec& spec, Backend backend, unsigned lanes,
                                   std::optional<codegen::Arch> arch);

// The backends that can be named here, `auto` aside.
std::vector<Backend> running_backends();

}  // namespace hashjit::engine
