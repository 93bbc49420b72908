// One message of BLAKE3's tree, with its chunks side by side in lanes and on threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/run/call.hpp"
#include "engine/run/partial_hash.hpp"
#include "spec/tree.hpp"

namespace hashjit::engine {

// An update in two steps, so that one that fails leaves its message as it was.
class TreeUpdate {
 public:
  // Does all that can fail: it gets the memory and the kernels, and has any threads do their part.
  TreeUpdate(Call& call, PartialHash& message, Piece piece);

  // Throws only where the call is cancelled.
  void apply();

 private:
  void hash_runs_on_threads();
  void add_whole_chunks();

  const Call& call_;
  const Hasher& hasher_;
  const Kernel& kernel_;
  PartialHash& message_;
  Piece piece_;
  const Kernel* widest_ = nullptr;            // null unless the piece's whole chunks go in lanes
  std::vector<spec::tree::Value> run_roots_;  // of the runs that threads have hashed
};

// The node that would be the root if the message ended here.
spec::tree::Node root_of(const Hasher& hasher, const Kernel& kernel, const PartialHash& message);

}  // namespace hashjit::engine
