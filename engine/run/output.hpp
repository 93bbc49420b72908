// A message's output, in pieces of any size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/run/call.hpp"
#include "engine/run/partial_hash.hpp"
#include "spec/tree.hpp"

namespace hashjit::engine {

// Throws codegen::Unsupported unless the hash is a sponge or a tree.
void require_long_output(const Hasher& hasher);

class Output {
 public:
  // Ends a copy of the message.
  Output(Call& call, const PartialHash& message);

  // Gives the next bytes.
  void read(Call& call, std::span<uint8_t> out);

 private:
  void read_sponge(Call& call, std::span<uint8_t> out);
  void read_tree(Call& call, std::span<uint8_t> out);

  alignas(16) State state_;  // a sponge's, or a tree's latest block
  spec::tree::Node root_;
  uint64_t position_ = 0;  // in a sponge's block, or in a tree's whole output
};

}  // namespace hashjit::engine
