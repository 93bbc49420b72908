// The shape `messages` has one compression for all of a message's blocks, so masks make the last one differ.
#pragma once

#include <cstdint>
#include <vector>

#include "codegen/lower/bytes.hpp"
#include "spec/spec.hpp"

namespace hashjit::codegen {

// Takes `if_set` where the mask is all ones, and `if_clear` where it is zero. The mask is a word.
Expr choose(Expr mask, Expr if_set, Expr if_clear);

// Counts a lane's bytes down in the loop, and says what Mode::pad and Mode::close would do to each block.
class LastBlock {
 public:
  LastBlock(Builder& builder, const spec::Spec& spec);

  // This iteration's block. Its loads bring the end marker, and the rest of the padding is added here.
  [[nodiscard]] Bytes padded_block() const;
  [[nodiscard]] Bytes closed(Bytes state) const;
  // A mask that is set from so many iterations after the last block on.
  [[nodiscard]] Expr is_over(size_t iterations = 0) const;

 private:
  [[nodiscard]] Expr word(uint64_t value) const { return builder_.splat(Type::word, value); }

  Builder& builder_;
  spec::Mode mode_;
  unsigned top_bit_;
  Expr left_;  // the bytes from this block's start to the message's end, which may be negative
  std::vector<Expr> closing_;  // two words, the low one first
};

}  // namespace hashjit::codegen
