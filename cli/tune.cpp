// `hashjit tune`: a contest for each usual shape, in many lanes and in one, and a file of the winners.
#include <fmt/format.h>

#include <filesystem>

#include "cli/commands.hpp"
#include "cli/contest.hpp"
#include "cli/input.hpp"
#include "cli/output.hpp"
#include "cli/output_file.hpp"
#include "cli/parser.hpp"
#include "cli/text.hpp"
#include "engine/kernels/plans_file.hpp"
#include "engine/lab/explain.hpp"
#include "spec/text.hpp"

namespace hashjit::cli {
namespace {

struct TuneOptions {
  HashOptions hash;
};

constexpr double contest_seconds = 0.5;

engine::KernelSettings native_settings(const spec::Spec& spec, const std::string& backend) {
  const engine::Settings settled = engine::settle(spec, backend.empty() ? "" : "backend=" + backend);
  if (!engine::provider_of(settled.backend).is_native)
    throw std::invalid_argument(
        fmt::format("the backend {} has no plans to tune", to_string(settled.backend)));
  if (!settled.kernels.no_code.empty()) throw codegen::Unsupported(settled.kernels.no_code);
  return settled.kernels;
}

std::string prepared_path(const engine::TuningKey& key) {
  std::string path = engine::tuning_path(key);
  if (path.empty())
    throw std::invalid_argument("set XDG_CACHE_HOME or HOME to an absolute path, for the plans");
  // On Windows, a path takes only a u8string for UTF-8.
  const std::filesystem::path file = std::u8string(path.begin(), path.end());
  const std::filesystem::path folder = file.parent_path();
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw std::system_error(error, "can't make the folder " + quoted_name(folder.string()));
  // Plans are read back only from a regular file, and a pipe would wait for a reader that never comes.
  if (std::filesystem::is_other(file, error))
    throw std::invalid_argument("can't write " + quoted_name(path) + ": it is no regular file; remove it");
  return path;
}

std::string lanes_of(const engine::Choice& choice) {
  return fmt::format("{} x{}", to_string(choice.backend), choice.plan.lanes());
}

constexpr const char* columns = "{:<10} {:<5} {:>7}  {:<10} {:>7}  {:<10} {:>7} {:>7}{}\n";

std::string line_for(const codegen::Shape& shape, bool one_lane, const Contest& contest) {
  const auto nanoseconds = [](const Timed& timed) { return fmt::format("{:.1f}", timed.seconds * 1e9); };
  const auto& [standing, winner] = std::tie(contest.standing, contest.winner);
  const std::string changes = contest.disturbed ? "none: other work disturbed the timing"
                                                : changes_between(standing.choice.plan, winner.choice.plan);
  return fmt::format(columns, to_string(shape), one_lane ? "one" : "many",
                     fmt::format("{}/{}", contest.timed, contest.candidates), lanes_of(standing.choice),
                     nanoseconds(standing), lanes_of(winner.choice), nanoseconds(winner),
                     fmt::format("{:.1f}%", 100 * (standing.seconds / winner.seconds - 1)),
                     changes.empty() ? "" : "  " + changes);
}

int run(const TuneOptions& options) {
  const spec::Spec spec = spec::parse(spec_text(options.hash));
  const engine::KernelSettings settings = native_settings(spec, options.hash.backend);
  const engine::TuningKey key = engine::tuning_key(spec, settings.backend);
  const std::string path = prepared_path(key);
  OutputFile file(path);
  print(fmt::format("{} on {}, in nanoseconds a block\n\n", spec::printable(spec::canonical_text(spec), 80),
                    key.cpu.name));
  print(
      fmt::format(columns, "shape", "lanes", "plans", "default", "ns", "winner", "ns", "gain", "  changes"));

  const std::vector<engine::TunedPlan> earlier = engine::load_tuning(key).plans;
  std::vector<engine::TunedPlan> winners;
  int status = 0;
  for (const codegen::Shape& shape : engine::usual_shapes(spec)) {
    for (const bool one_lane : {false, true}) {
      const Contest contest = hold_contest(spec, shape, settings, one_lane ? 1 : 0, contest_seconds);
      print(line_for(shape, one_lane, contest), true);
      for (const std::string& fault : contest.faults) say(fault);
      if (!contest.faults.empty()) status = exit_check_failed;
      const auto saved = std::ranges::find_if(earlier, [&](const engine::TunedPlan& tuned) {
        return tuned.shape == shape && tuned.one_lane == one_lane;
      });
      const engine::Choice& winner = contest.winner.choice;
      winners.push_back(contest.disturbed && saved != earlier.end()
                            ? *saved
                            : engine::TunedPlan{shape, one_lane, winner.backend, winner.plan});
    }
  }
  file.write(engine::tuning_text(key, winners));
  print(fmt::format("\nsaved in {}\n", quoted_name(path)));
  return status;
}

}  // namespace

void add_tune(const Command& program) {
  const Command command = program.add("tune", "Time candidate plans on this CPU, and remember the winners",
                                      "hashjit tune -a sha256,rounds=90");
  TuneOptions& options = command.runs<TuneOptions>(run);
  command.spec_and_backend(options.hash);
}

}  // namespace hashjit::cli
