// A provider is a source of kernels, the functions that do the hashing. There are four: native (our own
// compiler), portable (built code or the interpreter), LLVM and OpenCL. Each fills in one Provider, and the
// rest of the engine asks that and never a backend's name. A provider neither caches nor checks what it
// makes.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "codegen/compile.hpp"
#include "engine/kernels/plans_file.hpp"
#include "runtime/unwinding.hpp"

namespace hashjit::engine {

struct Generated {
  codegen::KernelFunction function = nullptr;
  std::shared_ptr<const void> owner;  // of the code
  size_t code_size = 0;
  size_t stack_size = 0;  // that a call takes
};

// Turns a choice into code that runs here. The engine checks the result before it uses it.
using Generator = Generated (*)(const spec::Spec&, const codegen::Shape&, const Choice&, codegen::Extras);

inline void call_generated(codegen::KernelFunction kernel, const codegen::Lane* lanes, uint64_t count) {
  runtime::hashjit_call_generated(lanes, count, reinterpret_cast<void (*)()>(kernel));
}

class Device;
struct KernelSettings;

// A provider of code for the CPU sets the first four members, and a provider of devices sets `device`.
struct Provider {
  // Why the backend can't serve the machine, or the spec if there is one, or empty.
  std::string (*obstacle)(const codegen::Target&, Backend, const spec::Spec*) = nullptr;
  // The plans for a shape, widest first. Throws codegen::Unsupported where there are none.
  std::vector<Choice> (*plans)(const spec::Spec&, const codegen::Shape&, const KernelSettings&) = nullptr;
  // A plan's bytes, which the auditor reads.
  codegen::Code (*compile)(const spec::Spec&, const codegen::Shape&, const Choice&,
                           codegen::Extras) = nullptr;
  // A plan's bytes, ready to be called.
  Generator generate = nullptr;
  // The device with a number from the options. Throws codegen::Unsupported where there is none.
  Device& (*device)(unsigned number) = nullptr;
  // The code is our own compiler's. So it can be tuned, made for another CPU, and told to wipe its own stack.
  bool is_native = false;

  [[nodiscard]] bool generates_code() const { return generate != nullptr; }
  bool operator==(const Provider&) const = default;
};

// All that decides a shape's kernels besides the spec, and so part of the cache's key.
struct KernelSettings {
  Backend backend = Backend::automatic;
  Provider provider;
  unsigned lanes = 0;  // the most that a kernel may have; 0 is no limit
  codegen::Target machine;
  std::string no_code;  // why no code can be generated for this machine, or empty
  std::vector<TunedPlan> tuned_plans;
  bool lazy = false;    // portable code runs until the work repays compiling
  bool strict = false;  // for tests: a kernel that `auto` can't use ends the process

  // A user who names a backend gets that or an error. Only `auto` may go on to another kernel.
  [[nodiscard]] bool may_fall_back() const { return backend == Backend::automatic; }
  // A finishing step runs in one lane, and neither the SHA instructions nor the tuned plans are made for it.
  [[nodiscard]] KernelSettings for_finishing_step() const {
    return {provider.is_native && !may_fall_back() ? Backend::scalar : backend,
            provider,
            1,
            machine,
            no_code,
            {},
            false,
            strict};
  }
  bool operator==(const KernelSettings&) const = default;
};

}  // namespace hashjit::engine
