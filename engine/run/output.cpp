#include "engine/run/output.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codegen/compiled.hpp"
#include "engine/run/root_queue.hpp"
#include "engine/run/tree.hpp"
#include "spec/message.hpp"

namespace hashjit::engine {

constexpr size_t root_step = spec::tree::block_size;

void require_long_output(const Hasher& hasher) {
  if (hasher.binding()) hasher.binding()->require_long_output();
  if (spec::has_long_output(hasher.mode())) return;
  throw codegen::Unsupported(fmt::format(
      "the output of {} ends with its state; only a sponge, such as SHAKE, and BLAKE3 give any amount",
      hasher.text()));
}

Output::Output(Call& call, const Hasher& hasher, const PartialHash& message) {
  if (hasher.is_tree()) {
    root_ = root_of(hasher, call.single(), message);
  } else {
    run_tail(hasher, call.single(), message.ending(), state_, state_.data());
  }
}

Output::Output(const Hasher& hasher, PartialHash& message, Lane& lane) {
  hasher.mode().pad(message.pending.data(), message.pending_size, message.length);
  lane = {message.state.data(), message.pending.data(), nullptr, state_.data()};
}

void Output::read(Call& call, std::span<uint8_t> out) {
  if (call.hasher().is_tree()) {
    if (!call.is_secret()) return read_tree(call, out);
    return runtime::without_traces(sizeof(RootQueue) + call.message_stack(), [&] { read_tree(call, out); });
  }
  const Kernel& kernel = call.single();
  const size_t rate = call.hasher().mode().block_size();
  uint8_t* to = out.data();
  size_t left = out.size();
  for (Lane lane; take_from_sponge(rate, to, left, lane); call.count(1)) kernel(&lane, 1);
}

[[gnu::flatten]] void Output::read_tree(Call& call, std::span<uint8_t> out) {
  if (const size_t kept = -position_ % root_step; out.size() > kept) {
    RootQueue queue(call, (out.size() - kept + root_step - 1) / root_step, true);
    queue_blocks(queue, out);
    queue.flush();
  } else {
    runtime::copy_short(&state_[position_ % root_step], out.size(), out.data());
  }
  move_past(out);
}

// The state keeps a block that is read in part.
void Output::queue_blocks(RootQueue& queue, std::span<uint8_t> out) {
  const size_t kept = std::min<size_t>(-position_ % root_step, out.size());
  const size_t rest = (out.size() - kept) % root_step;
  runtime::copy_short(&state_[position_ % root_step], kept, out.data());
  const auto add = [&](size_t at, std::span<uint8_t> to) {
    queue.add(root_.state.data(), root_.block.data(), (position_ + at) / root_step, to);
  };
  add(kept, out.subspan(kept, out.size() - kept - rest));
  if (rest != 0) add(out.size() - rest, {state_.data(), root_step});
}

void Output::move_past(std::span<uint8_t> out) {
  position_ += out.size();
  if (const size_t rest = position_ % root_step; rest <= out.size())
    runtime::copy_short(state_.data(), rest, out.last(rest).data());
}

}  // namespace hashjit::engine
