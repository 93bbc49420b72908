// The file is text, whose head says what the plans hold for, and whose last line is a checksum of the rest:
//
//   hashjit-plans 2
//   version 0.2.0
//   planner 5d1c09e47b3a86f2
//   ...
//   plan chain many sha-ni rounds=hardware,schedule=hardware,width=1,streams=4,...
//   check 8c2f0e5b1d7a9346
#include "engine/kernels/plans_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "codegen/compile.hpp"
#include "runtime/files.hpp"
#include "runtime/process.hpp"
#include "spec/text.hpp"

namespace hashjit::engine {
namespace {

constexpr std::string_view file_start = "hashjit-plans ", file_format = "2";
constexpr size_t most_file_size = 2 * spec::max_text_size;

// FNV-1a guards only against accidents: whatever a file holds, its plans are checked before they are used.
std::string fingerprint(std::string_view text) {
  uint64_t value = 0xcbf29ce484222325;
  for (const unsigned char letter : text) value = (value ^ letter) * 0x100000001b3;
  return fmt::format("{:016x}", value);
}

std::string last_line(std::string_view before) { return "check " + fingerprint(before) + "\n"; }

struct Field {
  std::string_view name;
  std::string value;
  std::string_view otherwise;  // what a file with another value is
};

std::array<Field, 7> head_of(const TuningKey& key) {
  std::string features(key.cpu.arch_name());
  for (const std::string_view feature : names_of(key.cpu.features)) features.append(" ").append(feature);
  return {{{"version", key.version, "stale"},
           {"planner", key.planner, "stale"},
           {"cpu", std::string(spec::trim(spec::printable(key.cpu.name, 80))), "foreign"},
           {"core", fmt::format("{} {:08x}", to_string(key.cpu.core), key.cpu.signature), "foreign"},
           {"features", features, "foreign"},
           {"spec", spec::canonical_text(key.spec), "foreign"},
           {"backend", std::string(to_string(key.backend)), "foreign"}}};
}

[[noreturn]] void reject(std::string_view kind, std::string_view cause) {
  throw std::invalid_argument(fmt::format("it is {}: {}", kind, cause));
}

Choice choice_of(const TunedPlan& tuned, const spec::Spec& spec, const codegen::Target& machine) {
  if (const std::string why = obstacle(machine, tuned.backend, spec); !why.empty())
    throw codegen::Unsupported(why);
  return {tuned.backend, target_for(machine, tuned.backend), tuned.plan, 1,
          "tuned: `hashjit tune` found no faster plan on this CPU"};
}

TunedPlan read_plan(const TuningKey& key, std::string_view line) {
  const std::vector<std::string_view> words = spec::split(line, ' ');
  const auto backend = words.size() == 5 ? codegen::parse_backend(words[3]) : std::nullopt;
  if (!backend || words[0] != "plan" || (words[2] != "one" && words[2] != "many"))
    throw std::invalid_argument("expected a plan, not " + spec::quote(line));
  if (*backend == Backend::automatic || (key.backend != Backend::automatic && key.backend != *backend))
    throw std::invalid_argument("the plan is for the backend " + std::string(words[3]));
  TunedPlan tuned = {codegen::parse_shape(key.spec, words[1]), words[2] == "one", *backend,
                     codegen::parse_plan(words[4])};
  const Choice choice = choice_of(tuned, key.spec, target_of(key.cpu));
  const std::string why = codegen::obstacle(key.spec, tuned.shape, choice.plan, choice.target);
  if (!why.empty()) throw std::invalid_argument(why);
  if (tuned.plan.lanes() > (tuned.one_lane ? 1 : max_lanes))
    throw std::invalid_argument("the plan has too many lanes");
  return tuned;
}

}  // namespace

std::string tuning_path(const TuningKey& key) {
  const std::string folder = runtime::cache_folder();
  if (folder.empty()) return "";
  return fmt::format("{}/hashjit/{}-{}.plans", folder, fingerprint(spec::canonical_text(key.spec)),
                     to_string(key.backend));
}

std::string tuning_text(const TuningKey& key, const std::vector<TunedPlan>& plans) {
  std::string text = fmt::format("{}{}\n", file_start, file_format);
  for (const Field& field : head_of(key)) text += fmt::format("{} {}\n", field.name, field.value);
  for (const TunedPlan& tuned : plans) {
    text += fmt::format("plan {} {} {} {}\n", to_string(tuned.shape), tuned.one_lane ? "one" : "many",
                        to_string(tuned.backend), to_string(tuned.plan));
  }
  return text + last_line(text);
}

std::vector<TunedPlan> parse_tuning(const TuningKey& key, std::string_view text) {
  if (!text.starts_with(file_start)) reject("damaged", "it doesn't start with 'hashjit-plans'");
  const std::vector<std::string_view> lines = spec::split(text, '\n');
  const std::string_view format = text.substr(file_start.size(), text.find('\n') - file_start.size());
  if (format != file_format && spec::from_decimal(format))
    reject("from another version",
           fmt::format("its format is {}, and this hashjit reads {}", spec::quote(format), file_format));
  const auto head = head_of(key);
  const std::string_view body = text.substr(0, text.rfind("check "));
  if (lines.size() < head.size() + 3 || text.substr(body.size()) != last_line(body))
    reject("damaged", "its checksum is missing or wrong");

  size_t at = 1;
  for (const Field& field : head) {
    const std::string_view line = lines[at++];
    if (!line.starts_with(std::string(field.name) + " "))
      reject("damaged", fmt::format("line {}: expected '{}'", at, field.name));
    if (const std::string_view value = line.substr(field.name.size() + 1); value != field.value) {
      reject(field.otherwise, fmt::format("it was tuned for the {} '{}', not '{}'", field.name,
                                          spec::printable(value, 80), spec::printable(field.value, 80)));
    }
  }
  std::vector<TunedPlan> plans;
  for (; at + 2 < lines.size(); ++at) {
    try {
      const TunedPlan tuned = read_plan(key, lines[at]);
      const auto same_job = [&](const TunedPlan& earlier) {
        return earlier.shape == tuned.shape && earlier.one_lane == tuned.one_lane;
      };
      if (std::ranges::any_of(plans, same_job))
        throw std::invalid_argument("an earlier line has a plan for the same shape and lanes");
      plans.push_back(tuned);
    } catch (const std::invalid_argument& error) {
      reject("damaged", fmt::format("line {}: {}", at + 1, error.what()));
    } catch (const codegen::Unsupported& error) {
      reject("damaged", fmt::format("line {}: {}", at + 1, error.what()));
    }
  }
  return plans;
}

Tuning load_tuning(const TuningKey& key) {
  const std::string path = tuning_path(key);
  if (path.empty()) return {{}, "none: neither XDG_CACHE_HOME nor HOME names a cache folder"};
  try {
    const std::optional<std::string> text = runtime::read_file(path, most_file_size + 1);
    if (!text) return {{}, "none: `hashjit tune` has saved no plans for this spec and backend"};
    if (text->size() > most_file_size) reject("damaged", "it is too large");
    return {parse_tuning(key, *text), "from " + path};
  } catch (const runtime::UnreadableFile& cause) {
    return {{}, fmt::format("ignored {}, as it is unreadable: {}", path, cause.what())};
  } catch (const std::invalid_argument& cause) {
    return {{}, fmt::format("ignored {}, as {}", path, cause.what())};
  }
}

std::vector<Choice> tuned_ladder(const std::vector<TunedPlan>& plans, const spec::Spec& spec,
                                 const codegen::Shape& shape, const codegen::Target& machine, Backend backend,
                                 unsigned most_lanes) {
  const auto find = [&](bool one_lane) {
    return std::ranges::find_if(plans, [&](const TunedPlan& tuned) {
      return tuned.one_lane == one_lane && tuned.shape == shape &&
             (most_lanes == 0 || tuned.plan.lanes() <= most_lanes);
    });
  };
  const auto many = find(false), one = find(true);
  std::vector<Choice> rungs =
      many == plans.end() ? ladder(spec, shape, machine, backend, most_lanes)
                          : ladder_under(choice_of(*many, spec, machine), spec, shape, machine, backend);
  if (one != plans.end())
    rungs.back() = ladder_under(choice_of(*one, spec, machine), spec, shape, machine, backend)[0];
  return rungs;
}

}  // namespace hashjit::engine
