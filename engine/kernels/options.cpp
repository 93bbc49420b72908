// Options are KEY=VALUE pairs between commas. An unknown word is refused with the nearest known one.
#include "engine/kernels/options.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "runtime/process.hpp"
#include "spec/source.hpp"
#include "spec/text.hpp"

namespace hashjit::engine {
namespace {

std::string environment(const char* name) {
  return spec::lower_case(spec::trim(runtime::environment_variable(name)));
}

[[noreturn]] void refuse_unknown(const std::string& what, std::string_view word,
                                 std::span<const std::string_view> choices) {
  std::string hint = spec::did_you_mean(word, choices);
  if (hint.empty()) {
    for (const std::string_view choice : choices)
      hint.append(hint.empty() ? "; there are " : ", ").append(choice);
  }
  throw std::invalid_argument(what + " " + spec::quote(word) + hint);
}

Backend read_backend(std::string_view name, const std::string& origin) {
  if (const auto backend = codegen::parse_backend(spec::lower_case(name))) return *backend;
  std::vector<std::string_view> names = {to_string(Backend::automatic)};
  for (const Backend backend : nameable_backends()) names.push_back(to_string(backend));
  refuse_unknown(origin + "unknown backend", name, names);
}

bool read_laziness(std::string_view value) {
  const std::string word = spec::lower_case(value);
  if (word == "lazy" || word == "eager") return word == "lazy";
  throw std::invalid_argument("compile: expected eager or lazy, not " + spec::quote(value));
}

void read_values(std::span<const spec::Setting> settings, ParsedOptions& options) {
  constexpr std::array<std::string_view, 7> keys = {"backend", "lanes",   "threads",   "tuned",
                                                    "device",  "compile", "multiplier"};
  constexpr unsigned most_lanes = 1024, most_devices = 1024;
  for (const auto& [key, value] : settings) {
    if (std::ranges::count(keys, key) == 0) refuse_unknown("unknown option", key, keys);
    if (key == "backend") options.backend = read_backend(value, "");
    if (key == "lanes") options.lanes = spec::read_number(key, value, 0, most_lanes);
    if (key == "threads") options.threads = spec::read_number(key, value, 0, max_threads);
    if (key == "tuned") options.tuned = spec::read_number(key, value, 0, 1) != 0;
    if (key == "device") options.device = spec::read_number(key, value, 0, most_devices);
    if (key == "compile") options.lazy = read_laziness(value);
  }
}

}  // namespace

ParsedOptions read_options(std::string_view text) {
  ParsedOptions options;
  options.lazy = !strictness_wanted();  // Tests are there to run generated code, however little they hash.
  const std::vector<spec::Setting> settings = spec::read_settings(text);
  read_values(settings, options);
  if (const std::string name = default_backend_name();
      spec::value_of(settings, "backend").empty() && !name.empty()) {
    options.backend_origin = "HASHJIT_BACKEND: ";
    options.backend = read_backend(name, options.backend_origin);
  }
  if (options.backend != Backend::opencl && !spec::value_of(settings, "multiplier").empty())
    throw std::invalid_argument("multiplier: only the backend opencl has that plan");
  return options;
}

std::string default_backend_name() { return environment("HASHJIT_BACKEND"); }
bool strictness_wanted() { return environment("HASHJIT_STRICT") == "1"; }

codegen::Features hidden_features() {
  const std::string disabled = environment("HASHJIT_DISABLE");
  codegen::Features hidden;
  for (const std::string_view name : spec::split(disabled, ',')) {
    if (name.empty()) continue;
    const auto* row = std::ranges::find(runtime::feature_table, name, &runtime::FeatureRow::name);
    if (row == runtime::feature_table.end())
      refuse_unknown("HASHJIT_DISABLE: unknown feature", name, names_of(runtime::all_features()));
    hidden.add(row->feature);
  }
  return hidden;
}

std::vector<Backend> nameable_backends() {
  std::vector<Backend> backends;
  for (auto i = static_cast<size_t>(Backend::portable); i < codegen::backend_names.size(); ++i) {
    backends.push_back(static_cast<Backend>(i));
  }
  return backends;
}

}  // namespace hashjit::engine
