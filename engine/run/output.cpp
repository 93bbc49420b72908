#include "engine/run/output.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codegen/compiled.hpp"
#include "engine/run/framing.hpp"
#include "engine/run/root_queue.hpp"
#include "engine/run/tree.hpp"
#include "spec/message.hpp"

namespace hashjit::engine {

void require_long_output(const Hasher& hasher) {
  if (hasher.binding()) hasher.binding()->require_long_output();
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
  if (!call.hasher().is_tree()) return read_sponge(call, out);
  if (!call.is_secret()) return read_tree(call, out);
  runtime::without_traces(sizeof(RootQueue) + call.message_stack(), [&] { read_tree(call, out); });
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

// The state keeps a block that is read in part.
void Output::read_tree(Call& call, std::span<uint8_t> out) {
  constexpr size_t step = spec::tree::block_size;
  const size_t kept = std::min<size_t>(-position_ % step, out.size()), rest = (out.size() - kept) % step;
  runtime::copy_short(&state_[position_ % step], kept, out.data());
  if (const size_t blocks = (out.size() - kept + step - 1) / step; blocks != 0) {
    RootQueue queue(call, blocks, true);
    const auto add = [&](size_t at, std::span<uint8_t> to) {
      queue.add(root_.state.data(), root_.block.data(), (position_ + at) / step, to);
    };
    add(kept, out.subspan(kept, out.size() - kept - rest));
    if (rest != 0) add(out.size() - rest, {state_.data(), step});
    queue.flush();
    runtime::copy_short(state_.data(), rest, out.last(rest).data());
  }
  position_ += out.size();
}

}  // namespace hashjit::engine
