// What BLAKE3's streams and batches need around a Forest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/run/call.hpp"
#include "engine/run/partial_hash.hpp"
#include "spec/tree.hpp"

namespace hashjit::engine {

// An update in two steps, so that one that fails leaves its message as it was.
class TreeUpdate {
 public:
  // Gets the memory, and has any threads do their part.
  TreeUpdate(Call& call, PartialHash& message, Piece piece);

  // Once `apply` has changed a message, it throws only where the call is cancelled.
  static void apply(Call& call, std::span<const TreeUpdate> updates);

 private:
  PartialHash& message_;
  Piece piece_;
  WipedVector<spec::tree::Value> runs_;  // that threads have hashed
};

// The root, if the message ended here.
spec::tree::Node root_of(const Hasher& hasher, const Kernel& kernel, const PartialHash& message);

inline spec::tree::Value value_of(const Kernel& kernel, const spec::tree::Node& node) {
  alignas(16) std::array<spec::tree::Value, 2> state;
  const codegen::Lane lane{node.state.data(), node.block.data(), nullptr, state[0].data()};
  kernel(&lane, 1);
  return state[0];
}

}  // namespace hashjit::engine
