// Reads --arch and --backend, and words the refusals. The engine chooses the machine and the plans.
#include "cli/machine.hpp"

#include <stdexcept>

#include "spec/text.hpp"

namespace hashjit::cli {
namespace {

engine::Backend named_backend(const HashOptions& options) {
  const std::string name = options.backend.empty() ? engine::default_backend_name() : options.backend;
  if (spec::trim(name).empty()) return engine::Backend::automatic;
  const auto backend = codegen::parse_backend(spec::lower_case(spec::trim(name)));
  if (!backend) throw std::invalid_argument("unknown backend " + spec::quote(name) + "; see `hashjit list`");
  return *backend;
}

std::string the_backend(engine::Backend backend) { return "the backend " + std::string(to_string(backend)); }

[[noreturn]] void refuse_foreign_code(engine::Backend backend) {
  throw std::invalid_argument(the_backend(backend) + " has no machine code of hashjit's own");
}

}  // namespace

engine::KernelSettings inspected_settings(const spec::Spec& spec, const HashOptions& options,
                                          const std::string& arch) {
  const engine::Backend backend = named_backend(options);
  const engine::Provider& provider = engine::provider_of(backend);
  if (!provider.generates_code()) refuse_foreign_code(backend);
  if (!provider.is_native && !arch.empty())
    throw std::invalid_argument(the_backend(backend) + " compiles only for this CPU, so it takes no --arch");
  const auto named = codegen::parse_arch(arch);
  if (!named && !arch.empty())
    throw std::invalid_argument("--arch is x86-64 or aarch64, not " + spec::quote(arch));
  engine::KernelSettings settings = engine::settings_to_inspect(spec, backend, options.lanes, named);
  if (!settings.no_code.empty())
    throw std::invalid_argument("there is no code for this CPU; name one with --arch");
  if (provider.is_native) return settings;
  if (const std::string why = provider.obstacle(settings.machine, backend, &spec); !why.empty())
    throw std::invalid_argument("can't use " + the_backend(backend) + ": " + why);
  return settings;
}

std::vector<engine::Choice> plans_for(const spec::Spec& spec, const codegen::Shape& shape,
                                      const HashOptions& options, const std::string& arch) {
  if (const engine::Backend backend = named_backend(options); !engine::provider_of(backend).is_native)
    refuse_foreign_code(backend);
  const engine::KernelSettings settings = inspected_settings(spec, options, arch);
  return settings.provider.plans(spec, shape, settings);
}

}  // namespace hashjit::cli
