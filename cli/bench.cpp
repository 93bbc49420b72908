// `hashjit bench`: a spec's speed on one thread, beside the portable code and the standard round count.
// bench/ is the project's own benchmark, which needs other libraries.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <optional>
#include <vector>

#include "cli/input.hpp"
#include "cli/output.hpp"
#include "cli/parser.hpp"
#include "cli/text.hpp"
#include "engine/kernels/settings.hpp"
#include "engine/lab/json.hpp"
#include "runtime/timer.hpp"
#include "spec/family.hpp"
#include "spec/text.hpp"

namespace hashjit::cli {
namespace {

struct BenchOptions {
  HashOptions hash;
  double seconds = 2;
  bool json = false;
};

struct Workload {
  std::string_view key, title;
  size_t jobs;
  size_t size;  // of a message, or 0 for chains
};
// 384 jobs are whole sets of lanes for every kernel.
constexpr auto workloads = std::to_array<Workload>({{"stream", "one message of 64 KiB", 1, size_t{64} << 10},
                                                    {"short", "one message of 32 B", 1, 32},
                                                    {"batch_64", "a batch of 64 B each", 384, 64},
                                                    {"batch_1024", "a batch of 1 KiB each", 384, 1024},
                                                    {"chain", "one chain", 1, 0},
                                                    {"chains", "96 chains", 96, 0}});

// One workload on one hash. A sample repeats it for about a millisecond, and the best sample counts.
class Trial {
 public:
  Trial(Hash hash, const Workload& workload)
      : hash_(std::move(hash)),
        workload_(workload),
        input_(workload.jobs * workload.size),
        output_(workload.jobs * hash_.digest_size()) {
    std::iota(input_.begin(), input_.end(), uint8_t{0});
    std::iota(output_.begin(), output_.end(), uint8_t{0});
    work();  // The first run compiles, so it isn't timed.
    first_output_ = output_;
  }

  void sample() {
    const runtime::Timer timer;
    work();
    const double seconds = timer.seconds();
    best_ = std::min(best_, seconds / static_cast<double>(repeats_));
    if (seconds < 0.0005) repeats_ *= 2;
  }

  [[nodiscard]] const Bytes& first_output() const { return first_output_; }
  // In bytes a second, or for chains in hashes.
  [[nodiscard]] double rate() const {
    return static_cast<double>(workload_.jobs * std::max<size_t>(workload_.size, 1)) / best_;
  }

 private:
  void work() {
    if (workload_.size == 0) return hash_.chain(output_, std::vector<uint64_t>(workload_.jobs, repeats_));
    for (size_t i = 0; i < repeats_; ++i) {
      if (workload_.jobs > 1) {
        hash_.digest_fixed(input_, workload_.size, output_);
      } else {
        detail::check(hashjit_digest(hash_.handle(), input_.data(), input_.size(), output_.data()));
      }
    }
  }

  Hash hash_;
  Workload workload_;
  Bytes input_, output_, first_output_;
  size_t repeats_ = 1;
  double best_ = std::numeric_limits<double>::infinity();
};

struct BenchRow {
  Workload workload;
  Trial compiled, portable;
  std::optional<Trial> standard;
};

// A hash that needs a key gets zeros of a usual size, since no key changes its speed.
Hash ready_to_time(const std::string& text, const Options& settings) {
  Hash hash = hashjit::compile(text, settings);
  if (!spec_of(hash).needs_argument()) return hash;
  const std::string& name = spec_of(hash).program->needed_argument;
  for (const size_t size : {32, 16, 64, 8}) {
    try {
      return hash.bind({{name.c_str(), Bytes(size)}});
    } catch (const Error& error) {
      if (error.status() != HASHJIT_BAD_INPUT) throw;
    }
  }
  throw std::invalid_argument(fmt::format(
      "bench gives the argument '{}' 8, 16, 32 or 64 bytes, and this hash needs something else", name));
}

// The same spec at the round count of its standard, or at a program's own default.
std::string text_at_standard_rounds(const HashOptions& options, const spec::Spec& spec) {
  if (spec.program && spec.program->catalogue_name.empty()) {
    std::vector<std::string_view> parts = spec::split(options.spec, ',');
    std::erase_if(parts, [](std::string_view part) { return part.starts_with("rounds="); });
    return spec_text({.spec = fmt::to_string(fmt::join(parts, ",")), .backend = {}});
  }
  const unsigned rounds = spec.program
                              ? spec::rounds_key(spec::parse(spec.program->catalogue_name)).value_or(0)
                              : spec::standard_rounds(spec.family, spec.word_bits);
  return spec::canonical_text(spec::parse(spec_text(options), rounds));
}

// Gives no hash where the spec has the standard count already, or where its other keys don't allow it.
std::optional<Hash> at_standard_rounds(const HashOptions& options, const Hash& hash,
                                       const Options& settings) {
  try {
    Hash standard = ready_to_time(text_at_standard_rounds(options, spec_of(hash)), settings);
    if (standard.spec() != hash.spec()) return standard;
  } catch (const std::invalid_argument&) {
    // The other two columns still say what they should.
  }
  return std::nullopt;
}

std::string rate_text(const Workload& workload, const Trial& trial) {
  if (workload.size == 0) return hash_rate(trial.rate());
  return trial.rate() >= 1e9 ? fmt::format("{:.2f} GB/s", trial.rate() / 1e9)
                             : fmt::format("{:.1f} MB/s", trial.rate() / 1e6);
}

void print_bench_table(const std::vector<BenchRow>& rows, std::optional<unsigned> standard_rounds) {
  const auto print_line = [&](std::string_view title, const std::vector<std::string>& cells) {
    std::string line = fmt::format("{:<21} {:>11} {:>11} {:>7}", title, cells[0], cells[1], cells[2]);
    if (standard_rounds) line += fmt::format(" {:>12} {:>7}", cells[3], cells[4]);
    print(line + '\n');
  };
  print_line("work", {"compiled", "portable", "ratio", fmt::format("{} rounds", standard_rounds.value_or(0)),
                      "ratio"});
  for (const BenchRow& row : rows) {
    std::vector<std::string> cells = {rate_text(row.workload, row.compiled)};
    for (const Trial* rival : {&row.portable, row.standard ? &*row.standard : nullptr}) {
      if (rival == nullptr) continue;
      cells.push_back(rate_text(row.workload, *rival));
      cells.push_back(fmt::format("{:.2f}", row.compiled.rate() / rival->rate()));
    }
    print_line(row.workload.title, cells);
  }
  print("\nA ratio is the compiled rate over the rate before it.\n");
}

Json bench_rows_as_json(const std::vector<BenchRow>& rows) {
  std::vector<Json> items;
  items.reserve(rows.size());
  for (const BenchRow& row : rows) {
    items.push_back({{"work", row.workload.key},
                     {"unit", row.workload.size == 0 ? "hashes" : "bytes"},
                     {"compiled", row.compiled.rate()},
                     {"portable", row.portable.rate()},
                     {"standard", row.standard ? Json(row.standard->rate()) : Json()}});
  }
  return items;
}

int run(const BenchOptions& options) {
  Options settings = library_options(options.hash);
  settings.threads = 1;
  settings.compile = "eager";
  const std::string text = spec_text(options.hash);
  const Hash hash = ready_to_time(text, settings), portable = ready_to_time(text, {.backend = "portable"});
  const std::optional<Hash> standard = at_standard_rounds(options.hash, hash, settings);

  std::vector<BenchRow> rows;
  for (const Workload& workload : workloads) {
    BenchRow& row = rows.emplace_back(BenchRow{workload, {hash, workload}, {portable, workload}, {}});
    if (standard) row.standard.emplace(*standard, workload);
    if (row.compiled.first_output() == row.portable.first_output()) continue;
    say(fmt::format("the compiled code is wrong for {}", workload.title));
    return exit_check_failed;
  }
  // The trials take turns, so that they meet the same noise.
  const runtime::Timer timer;
  do {
    for (BenchRow& row : rows) {
      row.compiled.sample();
      row.portable.sample();
      if (row.standard) row.standard->sample();
    }
  } while (timer.seconds() < options.seconds);

  const std::string cpu = engine::visible_cpu().name;
  const auto standard_rounds = standard ? spec::rounds_key(spec_of(*standard)) : std::nullopt;
  if (options.json) {
    print(json_text({{"spec", hash.spec()},
                     {"cpu", cpu},
                     {"standard_rounds", or_null(standard_rounds)},
                     {"rows", bench_rows_as_json(rows)}}));
  } else {
    print(fmt::format("{} on one thread of {}\n\n", spec::printable(hash.spec(), 80), cpu));
    print_bench_table(rows, standard_rounds);
  }
  return 0;
}

}  // namespace

void add_bench(const Command& program) {
  const Command command =
      program.add("bench", "Time a spec beside portable code and the standard round count",
                  "hashjit bench -a sha256,rounds=90");
  BenchOptions& options = command.runs<BenchOptions>(run);
  command.duration("--for", options.seconds, "Time to spend on samples (default: 2s)");
  command.json(options.json);
  command.code_options(options.hash);
}

}  // namespace hashjit::cli
