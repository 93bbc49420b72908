// The ladder of a long layout: each rung is a rung of the `blocks` ladder, with a LongLayout around it.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "engine/kernels/ladder.hpp"
#include "runtime/locks.hpp"

namespace hashjit::engine {

class ComposedLadder final : public Ladder {
 public:
  ComposedLadder(Key key, std::shared_ptr<const Ladder> blocks);

  [[nodiscard]] const Kernel& for_jobs(size_t jobs) const override;
  [[nodiscard]] size_t lanes_for(size_t jobs) const override { return blocks_->lanes_for(together(jobs)); }
  [[nodiscard]] double cost_of_each(size_t jobs) const override {
    return blocks_->cost_of_each(together(jobs));
  }
  [[nodiscard]] size_t rung_count() const override { return blocks_->rung_count(); }
  [[nodiscard]] const Choice& choice(size_t rung) const override { return blocks_->choice(rung); }
  [[nodiscard]] std::vector<KernelReport> report() const override;

 private:
  [[nodiscard]] size_t together(size_t jobs) const { return needs_tree_ ? 1 : jobs; }

  std::shared_ptr<const Ladder> blocks_;
  bool needs_tree_;                                            // Then the jobs run one at a time.
  std::array<runtime::Once<Kernel>, max_lanes + 1> by_lanes_;  // no two rungs have as many
};

}  // namespace hashjit::engine
