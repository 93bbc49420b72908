// The ladder whose rungs a provider plans and compiles.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/kernels/ladder.hpp"
#include "runtime/locks.hpp"

namespace hashjit::engine {

class CompiledLadder final : public Ladder {
 public:
  explicit CompiledLadder(Key key);

  [[nodiscard]] const Kernel& for_jobs(size_t jobs) const override;
  [[nodiscard]] size_t lanes_for(size_t jobs) const override;
  [[nodiscard]] double cost_of_each(size_t jobs) const override;
  [[nodiscard]] size_t rung_count() const override;
  [[nodiscard]] const Choice& choice(size_t rung) const override;
  [[nodiscard]] std::vector<KernelReport> report() const override;

 private:
  // What came of compiling a plan.
  struct Outcome {
    Kernel kernel;
    std::string fault;      // why the kernel can't be used, or empty
    bool too_wide = false;  // its lanes need more stack than a kernel may take
  };
  struct Rung {
    Choice choice;
    runtime::Once<Outcome> outcome;
  };
  // What came of planning.
  struct Rungs {
    std::vector<Rung> list;  // widest first
    std::string fault;       // why `auto` has none
  };

  [[nodiscard]] const Rungs& last_rung() const;
  [[nodiscard]] const Rungs& wide_rungs() const;
  [[nodiscard]] std::span<const Rung> wide_rungs_for(size_t jobs) const;
  [[nodiscard]] const Choice* choice_for(size_t jobs) const;
  [[nodiscard]] std::vector<Choice> plan(unsigned most_lanes, std::string& fault) const;
  static std::unique_ptr<Rungs> make_rungs(std::span<const Choice> choices, std::string fault);

  [[nodiscard]] const Outcome& outcome_of(const Rung& rung) const;
  [[nodiscard]] std::unique_ptr<Outcome> build(const Choice& choice) const;
  void note_fallback(const std::string& cause) const;

  runtime::Once<Rungs> last_, wide_;  // the rung of one lane, and those above it
  Kernel portable_;
};

}  // namespace hashjit::engine
