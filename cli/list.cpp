// `hashjit list`: the catalogue, the CPU and the backends, or one hash's program.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <hashjit/hashjit.hpp>

#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/output.hpp"
#include "cli/parser.hpp"
#include "engine/kernels/settings.hpp"
#include "engine/lab/json.hpp"

namespace hashjit::cli {
namespace {

struct ListOptions {
  std::optional<std::string> spec;  // whose program to print
  bool json = false;
};

std::vector<std::string> devices_of(const std::vector<std::string>& running) {
  return std::ranges::count(running, "opencl") != 0 ? devices() : std::vector<std::string>{};
}

void list_as_json(const runtime::Cpu& cpu, const std::vector<std::string>& running) {
  std::vector<Json> specs;
  for (const std::string& name : spec::catalogue_names()) {
    const spec::Spec spec = spec::parse(name);
    specs.push_back({{"name", name},
                     {"word_bits", spec.word_bits},
                     {"rounds", spec.rounds},
                     {"digest_bits", spec.digest_bits}});
  }
  const std::vector<std::string> devices = devices_of(running);
  const std::vector<std::string_view> features = names_of(cpu.features);
  print(json_text({{"specs", specs},
                   {"cpu", cpu.name},
                   {"arch", cpu.arch_name()},
                   {"core", to_string(cpu.core)},
                   {"features", features},
                   {"backends", running},
                   {"devices", devices}}));
}

void list_as_text(const runtime::Cpu& cpu, const std::vector<std::string>& running) {
  constexpr std::string_view row = "{:18} {:>9} {:>7} {:>12}\n";
  fmt::print(row, "spec", "word bits", "rounds", "digest bits");
  for (const std::string& name : spec::catalogue_names()) {
    const spec::Spec spec = spec::parse(name);
    fmt::print(row, name, spec.word_bits, spec.rounds, spec.digest_bits);
  }
  fmt::print("Also sha512/T and sha512/T-gjw, for any T below 512 but 384.\n");
  fmt::print("`hashjit list NAME` prints a hash's program, as a start for your own.\n\n");
  fmt::print("cpu       {} ({}, {} core)\nfeatures  {}\nbackends  {}\n", cpu.name, cpu.arch_name(),
             to_string(cpu.core), fmt::join(names_of(cpu.features), " "), fmt::join(running, " "));
  for (unsigned number = 1; const std::string& device : devices_of(running))
    fmt::print("device {:<2} {}\n", number++, device);
}

int run(const ListOptions& options) {
  if (options.spec) {
    HashOptions hash;
    hash.spec = *options.spec;
    print(spec::catalogue_program(spec::parse(spec_text(hash))));
    return 0;
  }
  (options.json ? list_as_json : list_as_text)(engine::visible_cpu(), backends());
  return 0;
}

}  // namespace

void add_list(const Command& program) {
  const Command command = program.add(
      "list", "Show the catalogue, the CPU and the backends, or a hash's program", "hashjit list sha256");
  ListOptions& options = command.runs<ListOptions>(run);
  const Option name =
      command.text("NAME", "SPEC", options.spec, "Print the program of this hash or inline spec");
  command.json(options.json).excludes(name);
}

}  // namespace hashjit::cli
