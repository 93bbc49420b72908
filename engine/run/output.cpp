#include "engine/run/output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "codegen/compiled.hpp"
#include "engine/run/lanes.hpp"
#include "engine/run/tree.hpp"
#include "spec/message.hpp"

namespace hashjit::engine {

void require_long_output(const Hasher& hasher) {
  if (spec::has_long_output(hasher.mode())) return;
  throw codegen::Unsupported(fmt::format(
      "the output of {} ends with its state; only a sponge, such as SHAKE, and BLAKE3 give any amount",
      hasher.text()));
}

Output::Output(Call& call, const PartialHash& message) {
  const Hasher& hasher = call.hasher();
  if (hasher.is_tree()) {
    root_ = root_of(hasher, call.single(), message);
  } else {
    run_tail(hasher, call.single(), message.ending(), state_, state_.data());
  }
}

void Output::read(Call& call, std::span<uint8_t> out) {
  call.hasher().is_tree() ? read_tree(call, out) : read_sponge(call, out);
}

void Output::read_sponge(Call& call, std::span<uint8_t> out) {
  const Kernel& kernel = call.single();
  const size_t rate = call.hasher().mode().block_size();
  const Lane lane{state_.data(), spec::zero_block.data(), nullptr, state_.data()};
  while (!out.empty()) {
    if (position_ == rate) kernel(&lane, 1), position_ = 0;
    const size_t taken = std::min<size_t>(rate - position_, out.size());
    runtime::copy_short(&state_[position_], taken, out.data());
    out = out.subspan(taken);
    position_ += taken;
    call.count(1);
  }
}

// Each block of a tree's output comes from the root alone, so they share lanes.
void Output::read_tree(Call& call, std::span<uint8_t> out) {
  namespace tree = spec::tree;
  const Hasher& hasher = call.hasher();
  const Kernel& kernel = call.single();
  constexpr size_t most_at_once = 16;
  // The usual block function gives the first half of a block, and a digest seldom needs more.
  const bool is_short = position_ + out.size() <= tree::value_size;
  const Ladder* const wide =
      is_short ? nullptr : &hasher.ladder(call.is_secret() ? Hasher::Use::keyed_root : Hasher::Use::root);
  if (wide != nullptr) wide->expect(static_cast<double>(out.size()) / tree::block_size);
  const Kernel& widest =
      is_short ? kernel : wide->for_jobs(std::min(out.size() / tree::block_size + 1, most_at_once));

  alignas(64) std::array<uint8_t, most_at_once * tree::block_size> blocks;
  LaneTable<most_at_once> lanes;
  while (!out.empty()) {
    const size_t used = position_ % tree::block_size, taken = std::min(blocks.size() - used, out.size());
    const size_t count = (used + taken + tree::block_size - 1) / tree::block_size;
    for (size_t i = 0; i < count; ++i) {
      uint8_t* const state = &blocks[i * tree::block_size];
      std::ranges::copy(root_.state, state);
      tree::make_root(hasher.mode(), position_ / tree::block_size + i, state);
      lanes[i] = {state, root_.block.data(), nullptr, state};
    }
    is_short ? kernel(lanes.begin(), 1) : run_all(*wide, widest, lanes.begin(), count, 1);
    std::copy_n(&blocks[used], taken, out.begin());
    out = out.subspan(taken);
    position_ += taken;
    call.count(count);
  }
}

}  // namespace hashjit::engine
