// What the compiler finds out about a hash by reading its primitive. Nothing here depends on a shape, a plan
// or a target, so it is found once for each hash.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "codegen/ir/hardware.hpp"
#include "codegen/ir/program.hpp"

namespace hashjit::codegen {

// A function of words, as IR with no loop and no memory. Its first nodes stand for its inputs, in order.
struct Graph {
  std::vector<Node> nodes;
  std::vector<Value> outputs;
};

// The message words W: the block's, and then those that one rule computes from the words before them.
struct Schedule {
  std::vector<Value> words;
  // For each word, the node that adds a round's constant to it, or no_value.
  std::vector<Value> addends;
  // The rule's inputs are as many earlier words as a block has, the oldest first, and then its constants.
  // Where no rule was found, the graph has no nodes.
  Graph rule;
  std::vector<std::vector<uint64_t>> constants;  // the rule's, for each word after the block's
};

// A primitive whose rounds are those of some SHA instructions.
struct ShaRounds {
  struct Round {
    Value word;  // The round adds this, which doesn't depend on the state, and the constant.
    uint64_t constant;
    Value a, e;      // what it computes; SHA-1 has no e
    unsigned stage;  // of SHA-1, by its Boolean function
  };
  ShaKind kind = ShaKind::sha256;
  std::vector<Round> rounds;
  bool takes_words_in_order = false;  // Round t takes word t of the schedule.
  bool has_standard_schedule = false;
  bool feeds_forward = false;  // The result is the state plus the last variables.
};

// An order of large rounds that puts their independent chains side by side.
struct OrderByDepth {
  // For each node, how far through its round it stands, from 0 up to 1. The list is empty where the
  // program's own order is better.
  std::vector<float> places;
  int most_alive = 0;  // of the working variables and their temporaries

  // Beyond a few spills, the program's own order has fewer.
  [[nodiscard]] bool suits(int registers) const {
    return !places.empty() && most_alive <= registers + registers / 8;
  }
};

struct Compression {
  // The graph's inputs are the primitive's. A node's time is the round in which it is computed.
  Graph graph;
  std::vector<bool> runs_ahead;  // for each node: it belongs to the schedule, and may be computed early
  OrderByDepth by_depth;
  Schedule schedule;
  bool has_schedule = false;  // Vectors have work to do on neighbouring message words.
  std::optional<ShaRounds> sha;
  std::string near_miss;  // what keeps the SHA instructions from a hash that is much like SHA

  [[nodiscard]] bool has_standard_schedule() const { return sha && sha->has_standard_schedule; }
};

// The last few results are kept, since planning asks many times.
std::shared_ptr<const Compression> compression_of(const spec::Spec& spec);

}  // namespace hashjit::codegen
