// Nothing is compiled for the layout itself, so its length costs no time at the start.
#include "engine/kernels/composed_ladder.hpp"

#include <fmt/format.h>

#include <utility>

#include "engine/kernels/long_layout.hpp"
#include "engine/kernels/providers/portable.hpp"
#include "runtime/traces.hpp"

namespace hashjit::engine {
namespace {

KernelReport as_composed(KernelReport report, bool needs_tree) {
  const char* const cause = needs_tree
                                ? "beyond a tree's first chunk or 256 bits of its output, each job in turn"
                                : "a long layout";
  report.reason = fmt::format("{} runs on the kernel for blocks: {}", cause, report.reason);
  return report;
}

// A tree's steps depend on more than a list of blocks can say, so its jobs go one by one and block by block.
auto tree_layout(const KernelKey& key, const Kernel& single) {
  const spec::BlockRunner runner = [&single](uint8_t* state, const uint8_t* block) {
    const codegen::Lane lane{state, block, nullptr, state};
    single(&lane, 1);
  };
  return [&key, runner](const codegen::Lane* lanes, uint64_t count) {
    constexpr size_t message_stack = size_t{16} * 1024;
    runtime::without_traces(key.wipe ? message_stack : 0,
                            [&] { run_portably(key.spec, key.shape, lanes, 1, count, &runner); });
  };
}

}  // namespace

ComposedLadder::ComposedLadder(Key key, std::shared_ptr<const Ladder> blocks)
    : Ladder(std::move(key)),
      blocks_(std::move(blocks)),
      needs_tree_(codegen::needs_tree(this->key().spec, this->key().shape)) {}

const Kernel& ComposedLadder::for_jobs(size_t jobs) const {
  const Kernel& blocks = blocks_->for_jobs(together(jobs));
  return by_lanes_[blocks.lanes()].get([&] {
    const KernelReport report = as_composed(blocks.report(), needs_tree_);
    if (needs_tree_) return std::make_unique<Kernel>(report, tree_layout(key(), blocks));
    return std::make_unique<Kernel>(report, LongLayout(key().spec, key().shape, blocks, key().wipe));
  });
}

std::vector<KernelReport> ComposedLadder::report() const {
  std::vector<KernelReport> reports = blocks_->report();
  if (needs_tree_) reports.erase(reports.begin(), reports.end() - 1);
  for (KernelReport& report : reports) report = as_composed(report, needs_tree_);
  // After a report, no call allocates.
  for (size_t jobs = 1; jobs <= max_lanes; ++jobs) (void)for_jobs(jobs);
  return reports;
}

}  // namespace hashjit::engine
