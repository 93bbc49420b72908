// Compressions round by round, and pairs of them. The rounds come from the portable implementation, and the
// states that decide a collision from the hash's own backend.
#include <hashjit/lab.h>

#include <algorithm>
#include <cstring>
#include <functional>

#include "engine/kernels/lane_outputs.hpp"
#include "engine/uses/status.hpp"
#include "spec/tree.hpp"

using namespace hashjit;
using namespace hashjit::engine;

namespace {

// Goes through a message a block at a time.
class Walk {
 public:
  Walk(const Hasher& hasher, const uint8_t* state, const void* blocks, size_t count)
      : hasher_(hasher), next_(static_cast<const uint8_t*>(blocks)) {
    require_array(blocks, count, hasher.spec().block_size(), "blocks");
    std::copy_n(required(state, "state"), hasher.spec().state_size(), state_.data());
  }

  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] std::vector<spec::Round> rounds() const {
    return spec::trace(hasher_.spec(), state_.data(), next_);
  }

  void advance() {
    const codegen::Lane lane{state_.data(), next_, nullptr, state_.data()};
    hasher_.single()(&lane, 1);
    next_ += hasher_.spec().block_size();
  }

  [[nodiscard]] DigestBytes digest() const {
    DigestBytes digest{};
    const spec::Spec& spec = hasher_.spec();
    Cut cut = digest_cut(spec);
    // Raw blocks end no tree, so only its chaining value is there to compare.
    if (hasher_.is_tree() && cut.size > spec::tree::value_size) cut = {spec::tree::value_size};
    State state = state_;
    codegen::Lane lane{.output = state.data()};
    write_outputs(
        spec, cut, {&lane, 1}, [&](size_t) { return digest.data(); }, [&] { hasher_.single()(&lane, 1); });
    return digest;
  }

 private:
  const Hasher& hasher_;
  const uint8_t* next_;
  State state_{};
};

void report(size_t block, const std::vector<spec::Round>& rounds, hashjit_on_round on_round, void* context) {
  for (size_t i = 0; i < rounds.size(); ++i) {
    const auto& [schedule, variables] = rounds[i];
    const hashjit_round round = {block,           i, schedule.data(), schedule.size(), variables.data(),
                                 variables.size()};
    if (on_round(context, &round) != 0) throw Cancelled("the round callback cancelled the call");
  }
}

std::vector<spec::Round> differences(std::vector<spec::Round> rounds,
                                     const std::vector<spec::Round>& others) {
  for (size_t i = 0; i < rounds.size(); ++i) {
    auto& [schedule, variables] = rounds[i];
    std::ranges::transform(schedule, others[i].schedule, schedule.begin(), std::bit_xor());
    std::ranges::transform(variables, others[i].variables, variables.begin(), std::bit_xor());
  }
  return rounds;
}

// What the pair is if its outputs collide.
hashjit_pair kind_of_inputs(const State& iv, const State& state, const State& state2, bool same_blocks) {
  if (state != state2) return HASHJIT_PAIR_FREE_START;
  if (same_blocks) return HASHJIT_PAIR_IDENTICAL;
  return state == iv ? HASHJIT_PAIR_COLLISION : HASHJIT_PAIR_SEMI_FREE_START;
}

}  // namespace

int hashjit_trace(const hashjit_hash* hash, const uint8_t* state, size_t state_size, const void* blocks,
                  size_t count, hashjit_on_round on_round, void* context) {
  return guarded([&] {
    const Hasher& hasher = any_hasher_of(hash);
    require_unbound(hasher, "a trace");
    require_state_size(hasher, state_size);
    Walk walk(hasher, state, blocks, count);
    for (size_t block = 0; block < count; ++block, walk.advance()) {
      report(block, walk.rounds(), required(on_round, "on_round"), context);
    }
  });
}

int hashjit_compare(const hashjit_hash* hash, const uint8_t* state, const void* blocks, const uint8_t* state2,
                    const void* blocks2, size_t state_size, size_t count, hashjit_on_round on_round,
                    void* context, hashjit_pair* out) {
  return guarded([&] {
    const Hasher& hasher = any_hasher_of(hash);
    require_unbound(hasher, "a trace");
    require_state_size(hasher, state_size);
    required(out, "out");
    Walk first(hasher, state, blocks, count);
    Walk second(hasher, state2, blocks2, count);
    const bool same_blocks =
        count == 0 || std::memcmp(blocks, blocks2, count * hasher.spec().block_size()) == 0;
    const hashjit_pair kind = kind_of_inputs(hasher.iv(), first.state(), second.state(), same_blocks);
    for (size_t block = 0; block < count; ++block, first.advance(), second.advance()) {
      if (on_round != nullptr) report(block, differences(first.rounds(), second.rounds()), on_round, context);
    }
    *out = first.digest() == second.digest() ? kind : HASHJIT_PAIR_DIFFERENT;
  });
}
