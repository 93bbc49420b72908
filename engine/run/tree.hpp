// What BLAKE3's streams and batches need around a Forest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/run/call.hpp"
#include "engine/run/partial_hash.hpp"
#include "spec/tree.hpp"

namespace hashjit::engine {

// An update in two steps, so that one that fails leaves its message as it was.
class TreeUpdate {
 public:
  // Gets the memory, and has any threads do their part.
  TreeUpdate(Call& call, PartialHash& message, Piece piece);

  // Once this has changed a message, it throws only where the call is cancelled.
  static void apply(const Call& call, std::span<const TreeUpdate> updates);

 private:
  PartialHash& message_;
  Piece piece_;
  std::vector<spec::tree::Value> runs_;  // that threads have hashed
};

// The root, if the message ended here.
spec::tree::Node root_of(const Hasher& hasher, const Kernel& kernel, const PartialHash& message);

}  // namespace hashjit::engine
