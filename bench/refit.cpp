// Searches for better numbers in the planner's table of orders, on this CPU, and writes them into its file.
//
// Each number in turn is moved to a few nearby values. A move stays where it makes the default kernels that
// it changes clearly faster on average, and none clearly slower. So a row that no kernel of this CPU uses
// stays as it is, and so do the rows for `messages`, which only whole batches can judge.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <set>
#include <stdexcept>

#include "cli/contest.hpp"
#include "codegen/compile.hpp"
#include "codegen/planning/order.hpp"
#include "engine/kernels/check.hpp"
#include "engine/kernels/lane_buffers.hpp"
#include "engine/kernels/providers/native.hpp"
#include "runtime/timer.hpp"

namespace {

using namespace hashjit;
using namespace hashjit::codegen;
using Rows = std::vector<OrderRow>;

constexpr double clear_gain = 1.015;
constexpr std::string_view row_start = "    {{";

// A default kernel of this CPU, whatever its order.
struct Subject {
  spec::Spec spec;
  Shape shape;
  Choice choice;
  Estimate estimate;

  [[nodiscard]] Plan plan_by(const Rows& rows) const {
    Plan plan = choice.plan;
    choose_order(plan, spec, shape, choice.target, estimate, rows);
    return plan;
  }
};

void add_subjects(const spec::Spec& spec, std::vector<Subject>& subjects) {
  const Target machine = engine::target_of(engine::visible_cpu());
  for (const Shape& shape : {Shape::blocks(), Shape::chain(), Shape::fixed(64)}) {
    for (const Backend backend : native_backends(machine.arch)) {
      if (!obstacle(machine, backend, spec).empty()) continue;
      for (const Choice& rung : ladder(spec, shape, machine, backend, engine::max_lanes)) {
        const Profile found = profile(spec, shape, rung.plan, rung.target);
        subjects.push_back({spec, shape, rung, found.estimate(rung.plan, spec.word_size())});
      }
    }
  }
}

class Search {
 public:
  explicit Search(std::vector<Subject> subjects) : subjects_(std::move(subjects)) {}

  Rows run() {
    for (size_t row = 0; row < rows_.size(); ++row) {
      for (size_t column = 0; column < OrderRow::columns; ++column) improve(row, column);
    }
    fmt::print("{} kernels, {} races, of which other work disturbed {}\n", subjects_.size(), races_,
               disturbed_);
    return rows_;
  }

 private:
  void improve(size_t row, size_t column) {
    const int old = rows_[row].numbers[column];
    if (old < 0) return;
    std::set<int> values = {old / 2, std::max(old - 1, 0), old + 1, std::max(3 * old / 2, old + 2)};
    if (column == OrderRow::window) values = {old / 2, old + 16};
    if (column == OrderRow::stagger) values = {1 - old};
    for (const int value : values) {
      Rows trial = rows_;
      trial[row].numbers[column] = value;
      // The best of many trials may have been lucky, so a winner races again.
      if (gain_of(trial) < clear_gain) continue;
      const double gain = gain_of(trial);
      if (gain < clear_gain) continue;
      fmt::print("row {}: {} becomes {}, {:.1f}% faster\n", row + 1, rows_[row].numbers, trial[row].numbers,
                 100 * (gain - 1));
      rows_ = trial;
    }
  }

  // The mean gain of the kernels that `trial` changes. One clear loss, or no change at all, gives 0.
  double gain_of(const Rows& trial) {
    double product = 1, changed = 0;
    for (const Subject& subject : subjects_) {
      const Plan standing = subject.plan_by(rows_), rival = subject.plan_by(trial);
      if (standing == rival) continue;
      // A stagger's longer code costs only where kernels take turns, which a race of one can't show.
      if (rival.stagger && !standing.stagger && subject.shape.reads_blocks()) return 0;
      const double gain = race(subject, standing, rival);
      if (gain * clear_gain < 1) return 0;
      product *= gain;
      ++changed;
    }
    return changed == 0 ? 0 : std::pow(product, 1 / changed);
  }

  // How many times as fast the rival is; 0 where it can't be compiled, or the samples prove nothing.
  double race(const Subject& subject, const Plan& standing, const Plan& rival) {
    const auto& [spec, shape, choice, estimate] = subject;
    std::array<Code, 2> codes;
    try {
      codes = {compile(spec, shape, standing, choice.target), compile(spec, shape, rival, choice.target)};
    } catch (const Unsupported&) {
      return 0;
    }
    if (codes[0].bytes == codes[1].bytes) return 1;
    const std::array kernels = {engine::make_callable(codes[0]), engine::make_callable(codes[1])};
    if (!engine::agrees_with_portable(spec, shape, kernels[1].function, rival.lanes()))
      throw std::logic_error("the kernel for " + to_string(rival) + " gives wrong results");

    constexpr size_t iterations = 32, passes = 50;
    engine::LaneBuffers buffers(spec, shape, rival.lanes(), iterations, /*spread=*/true);
    const std::vector<Lane> lanes = buffers.lanes();
    std::array<std::vector<double>, 2> samples;
    for (size_t turn = 0; turn < 2 * passes; ++turn) {
      const auto call = [&] { engine::call_generated(kernels[turn % 2].function, lanes.data(), iterations); };
      call();  // warms the caches
      const runtime::Timer timer;
      call();
      samples[turn % 2].push_back(timer.seconds());
    }
    ++races_;
    if (std::ranges::all_of(samples, cli::is_steady))
      return std::ranges::min(samples[0]) / std::ranges::min(samples[1]);
    ++disturbed_;
    return 0;
  }

  std::vector<Subject> subjects_;
  Rows rows_{fitted::order_rows.begin(), fitted::order_rows.end()};
  size_t races_ = 0, disturbed_ = 0;
};

// The file's text with the numbers of `rows`. Conditions and comments stay.
std::string with_numbers(const std::string& path, std::span<const OrderRow> rows) {
  std::ifstream file(path);
  std::string text;
  size_t row = 0;
  for (std::string line; std::getline(file, line); text += line + '\n') {
    if (!line.starts_with(row_start) || row++ >= rows.size()) continue;
    std::vector<std::string> cells;
    for (const int number : rows[row - 1].numbers) cells.push_back(number < 0 ? "_" : std::to_string(number));
    line = fmt::format("{}{:>3}{}", row_start, fmt::join(cells, ","), line.substr(line.find('}')));
  }
  if (row != rows.size())
    throw std::runtime_error(path + " doesn't hold the table that this program was built with");
  return text;
}

void replace_file(const std::string& path, const std::string& text) {
  const std::string draft = path + ".new";
  if (!(std::ofstream(draft) << text << std::flush)) throw std::runtime_error("can't write " + draft);
  std::filesystem::rename(draft, path);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw std::invalid_argument("usage: hashjit_refit codegen/planning/fitted.hpp [SPEC...]");
  const std::string path = argv[1];
  with_numbers(path, fitted::order_rows);  // refuses a wrong file before the search
  std::vector<std::string> names(argv + 2, argv + argc);
  if (names.empty()) names = spec::catalogue_names();
  std::vector<Subject> subjects;
  for (const std::string& name : names) add_subjects(spec::parse(name), subjects);
  replace_file(path, with_numbers(path, Search(std::move(subjects)).run()));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "hashjit_refit: %s\n", error.what());
  return 1;
}
