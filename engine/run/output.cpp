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

Output::Output(const Hasher& hasher, const Kernel& kernel, const PartialHash& message) {
  if (hasher.is_tree()) {
    root_ = root_of(hasher, kernel, message);
  } else {
    hasher.run_tail(kernel, message.state.data(), message.pending.data(), message.pending_size(hasher),
                    message.length, state_, state_.data());
  }
}

void Output::read(const Hasher& hasher, const Kernel& kernel, bool keyed, std::span<uint8_t> out) {
  hasher.is_tree() ? read_tree(hasher, kernel, keyed, out) : read_sponge(hasher, kernel, out);
}

void Output::read_sponge(const Hasher& hasher, const Kernel& kernel, std::span<uint8_t> out) {
  const size_t rate = hasher.mode().block_size();
  const Lane lane{state_.data(), spec::zero_block.data(), nullptr, state_.data()};
  while (!out.empty()) {
    const size_t used = position_ % rate, taken = std::min(rate - used, out.size());
    if (used == 0 && position_ != 0) kernel(&lane, 1);
    std::copy_n(&state_[used], taken, out.begin());
    out = out.subspan(taken);
    position_ += taken;
  }
}

// Each block of a tree's output comes from the root alone, so they share lanes.
void Output::read_tree(const Hasher& hasher, const Kernel& kernel, bool keyed, std::span<uint8_t> out) {
  namespace tree = spec::tree;
  constexpr size_t most_at_once = 16;
  // The usual block function gives the first half of a block, and a digest seldom needs more.
  const bool is_short = position_ + out.size() <= tree::value_size;
  const Ladder* const wide =
      is_short ? nullptr : &hasher.ladder(keyed ? Hasher::Use::keyed_root : Hasher::Use::root);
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
  }
}

void finish_any(const Hasher& hasher, const Kernel& kernel, bool keyed, const PartialHash& message,
                uint8_t* out) {
  if (!hasher.is_tree()) [[likely]]
    return hasher.finish(kernel, message.state.data(), message.pending.data(), message.pending_size(hasher),
                         message.length, out);
  const Cut cut = digest_cut(hasher.spec());
  Output(hasher, kernel, message).read(hasher, kernel, keyed, {out, cut.size});
  out[cut.size - 1] &= cut.last_mask;
}

void cut_output(const Hasher& hasher, const uint8_t* data, size_t size, Cut cut, uint8_t* out,
                Spread spread) {
  const Kernel& kernel = hasher.single();
  PartialHash message(hasher);
  update_any(hasher, kernel, message, {data, size}, spread);
  Output(hasher, kernel, message).read(hasher, kernel, false, {out, cut.size});
  out[cut.size - 1] &= cut.last_mask;
}

}  // namespace hashjit::engine
