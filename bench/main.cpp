// The benchmark's command line. It writes every figure as JSON, and report.py makes tables and charts of
// that.
#include <regex.h>

#include <iostream>
#include <nlohmann/json.hpp>
#include <thread>

#include "bench/rivals.hpp"
#include "cli/input.hpp"
#include "engine/kernels/settings.hpp"
#include "spec/text.hpp"

namespace hashjit::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* usage = R"(usage: ./dev bench [full] [OPTION...]

  full          sample for 85 seconds in place of 25
  -a SPEC       time this spec alone: inline text, or a .toml or .hj file
  --only REGEX  time the rows whose GROUP/NAME matches, such as '^batch/sha256'
  --seconds N   sample for so long
  --check       compare every entry's results, and time nothing
)";

struct Arguments {
  std::string spec, only;
  double seconds = 25;
  bool check = false, help = false;
};

// Rows know a rival's hash by its canonical text. A user's program can't be compiled from that, and stays
// whole.
std::string spec_text(const std::string& given) {
  cli::HashOptions options;
  options.spec = given;
  const std::string text = cli::spec_text(options), canonical = portable(text).spec();
  return canonical.starts_with(spec::program_prefix) ? text : canonical;
}

Arguments read_arguments(std::span<char*> words) {
  Arguments arguments;
  for (size_t i = 1; i < words.size(); ++i) {
    const std::string word = words[i];
    const auto value = [&] {
      if (++i == words.size()) throw std::invalid_argument(word + " needs a value");
      return std::string(words[i]);
    };
    if (word == "full") {
      arguments.seconds = 85;
    } else if (word == "-a") {
      arguments.spec = spec_text(value());
    } else if (word == "--only") {
      arguments.only = value();
    } else if (word == "--seconds") {
      const auto seconds = spec::from_decimal(value());
      if (!seconds) throw std::invalid_argument("--seconds needs a whole number");
      arguments.seconds = static_cast<double>(*seconds);
    } else if (word == "--check") {
      arguments.check = true;
    } else if (word == "-h" || word == "--help") {
      arguments.help = true;
    } else {
      throw std::invalid_argument("unknown argument " + spec::quote(word) + "\n" + usage);
    }
  }
  return arguments;
}

bool matches(const std::string& pattern, const std::string& text) {
  regex_t compiled;
  if (regcomp(&compiled, pattern.c_str(), REG_EXTENDED | REG_NOSUB) != 0)
    throw std::invalid_argument("--only: " + spec::quote(pattern) + " is no regular expression");
  const bool found = regexec(&compiled, text.c_str(), 0, nullptr, 0) == 0;
  regfree(&compiled);
  return found;
}

Rows rows_for(const std::string& spec, bool with_catalogue) {
  Rows rows;
  add_stream_rows(rows, spec);
  add_lane_rows(rows, spec);
  add_compiler_rows(rows, spec);
  add_estimate_rows(rows, spec);
  const std::string canonical = portable(spec).spec();
  for (Row& row : rows) {
    if (row.name.starts_with(spec)) row.name.replace(0, spec.size(), canonical);
  }
  if (!with_catalogue) return rows;
  for (const char* other : {"sha512", "sha1", "md5", "ripemd160"}) add_estimate_rows(rows, other);
  add_catalogue_stream_rows(rows);
  add_catalogue_lane_rows(rows);
  add_catalogue_compiler_rows(rows);
  add_output_rows(rows);
  add_hmac_rows(rows);
  add_state_rows(rows);
  add_key_rows(rows);
  add_search_rows(rows);
  add_tree_rows(rows);
  add_part_rows(rows);
  return rows;
}

Json to_json(const Row& row) {
  constexpr std::array<const char*, 5> roles = {"subject", "rival", "aside", "floor", "context"};
  Json entries = Json::array();
  for (const Entry& entry : row.entries) {
    entries.push_back({{"name", entry.name},
                       {"role", roles.at(static_cast<size_t>(entry.role))},
                       {"seconds", entry.best_seconds * entry.scale},
                       {"samples", entry.samples}});
  }
  return {{"group", row.group}, {"name", row.name},         {"unit", row.unit},
          {"units", row.units}, {"bytes", row.bytes},       {"x", row.x},
          {"plan", row.plan},   {"estimate", row.estimate}, {"entries", entries}};
}

Json to_json(const Rows& rows, const std::vector<MemoryUse>& memory, double hertz, double seconds) {
  const runtime::Cpu cpu = engine::visible_cpu();
  Json json = {{"version", version()},
               {"cpu", cpu.name},
               {"features", names_of(cpu.features)},
               {"cores", std::thread::hardware_concurrency()},
               {"hertz", hertz},
               {"compiler", __VERSION__},
               {"peers", peer_versions()},
               {"seconds", seconds},
               {"rows", Json::array()},
               {"memory", Json::array()}};
  for (const Row& row : rows) json["rows"].push_back(to_json(row));
  for (const MemoryUse& use : memory)
    json["memory"].push_back({{"name", use.name}, {"count", use.count}, {"bytes", use.bytes}});
  return json;
}

int run(const Arguments& arguments) {
  if (arguments.help) {
    std::cerr << usage;
    return 0;
  }
  const std::string spec = arguments.spec.empty() ? "sha256" : arguments.spec;
  Rows rows = rows_for(spec, arguments.spec.empty());
  std::erase_if(rows, [&](const Row& row) { return !matches(arguments.only, row.group + "/" + row.name); });
  const bool with_memory = matches(arguments.only, "memory/");
  if (rows.empty() && !with_memory) throw std::invalid_argument("--only: no row matches");

  const std::vector<std::string> faults = compare(rows);
  for (const std::string& fault : faults) std::cerr << "bench: " << fault << '\n';
  if (!faults.empty()) return 1;
  size_t entries = 0;
  for (const Row& row : rows) entries += row.entries.size();
  std::cerr << "bench: the results of " << entries << " entries in " << rows.size() << " rows agree\n";
  if (arguments.check) return 0;

  std::vector<MemoryUse> memory;
  if (with_memory) memory = measure_memory(spec);
  if (with_memory && memory.empty()) std::cerr << "SKIPPED: memory: this system hides a process's peak\n";
  const double seconds = rows.empty() ? 0 : arguments.seconds;
  std::cerr << "bench: sampling for " << seconds << " s\n";
  const double hertz = time_rows(rows, seconds);
  std::cout << to_json(rows, memory, hertz, seconds).dump() << std::endl;
  if (!std::cout) throw std::runtime_error("can't write the results");
  return 0;
}

}  // namespace
}  // namespace hashjit::bench

int main(int argc, char** argv) {
  try {
    return hashjit::bench::run(hashjit::bench::read_arguments({argv, static_cast<size_t>(argc)}));
  } catch (const std::exception& error) {
    std::cerr << "bench: " << error.what() << '\n';
    return 2;
  }
}
