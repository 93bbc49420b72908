#include "codegen/lower/last_block.hpp"

#include <algorithm>

namespace hashjit::codegen {
namespace {

// The words of a little-endian number.
std::vector<Expr> number(Builder& builder, std::span<const Byte> low_bytes, size_t words) {
  Bytes bytes(low_bytes.begin(), low_bytes.end());
  bytes.resize(words * builder.word_size(), constant_byte(0));
  return Arrangement::in_order(false, words, 1).pack(builder, bytes);
}

}  // namespace

Expr choose(Expr mask, Expr if_set, Expr if_clear) {
  if (if_set.type() == Type::packed) {
    mask = mask.builder->make(Op::pack, Type::packed, {mask});
    mask = shuffle_words(mask, mask, {});
  }
  return logic((input_x & input_y) | (~input_x & input_z), mask, if_set, if_clear);
}

LastBlock::LastBlock(Builder& builder, const spec::Spec& spec)
    : builder_(builder), mode_(spec.mode()), top_bit_(spec.word_bits - 1) {
  // Whole words are loaded first, since each load at another alignment would take its own transpose.
  const size_t words = sizeof(uint64_t) / spec.word_size();
  const Bytes end =
      Arrangement::in_order(false, words, 1)
          .unpack(
              number(builder, memory_bytes(Field::lane, offsetof(Lane, counter), sizeof(uint64_t)), words));
  left_ = builder.carry(number(builder, std::span(end).first(MessageEnd::size_bytes), 1)[0]);
  builder.set_next(left_, left_ + -mode_.block_size());
  closing_ = number(builder, std::span(end).subspan(MessageEnd::size_bytes), 2);
}

Expr LastBlock::is_over(size_t iterations) const {
  return word(0) - ((left_ + (iterations * mode_.block_size() - mode_.room(1))) >> top_bit_);
}

Bytes LastBlock::padded_block() const {
  Bytes block = memory_bytes(Field::input, 0, mode_.block_size()), padding(block.size(), constant_byte(0));
  if (mode_.closes()) return block;
  padding.back() = constant_byte(mode_.last_pad());
  const Bytes bits = Arrangement::in_order(false, 2, 1)
                         .unpack({{closing_[0] << 3, (closing_[1] << 3) ^ (closing_[0] >> (top_bit_ - 2))}});
  for (size_t i = 0; i < std::min(mode_.length_size(), sizeof(uint64_t)); ++i)
    padding[mode_.big_endian() ? block.size() - 1 - i : block.size() - mode_.length_size() + i] = bits[i];

  // A sponge's squeezes take blocks of zeros.
  const bool is_sponge = mode_.kind() == spec::Mode::Kind::sponge;
  const Expr is_last = is_sponge ? is_over() ^ is_over(1) : is_over();
  const size_t size = builder_.word_size();
  const Arrangement words = Arrangement::in_order(mode_.big_endian(), block.size() / size, 1);
  const std::vector<Expr> loaded = words.pack(builder_, block), added = words.pack(builder_, padding);
  // The other words stay bytes in memory, which a packed schedule loads whole.
  for (size_t i = 0; i < added.size(); ++i) {
    if (added[i] == word(0)) continue;
    const Bytes padded =
        Arrangement::in_order(mode_.big_endian(), 1, 1).unpack({{loaded[i] ^ (added[i] & is_last)}});
    std::ranges::copy(padded, &block[i * size]);
  }
  return block;
}

Bytes LastBlock::closed(Bytes state) const {
  if (!mode_.closes()) return state;
  const std::span<Byte> bytes = std::span(state).last(mode_.mode_bytes());
  const Arrangement in_order = Arrangement::in_order(mode_.big_endian(), mode_.mode_words(), 1);
  std::vector<Expr> words = in_order.pack(builder_, bytes), last;
  if (mode_.kind() == spec::Mode::Kind::haifa) {
    // The count starts one block short. Its low word borrowed if its top bit rose.
    const Expr low = closing_[0] + -mode_.block_size();
    last = {low, closing_[1] - (logic(~input_x & input_y, closing_[0], low) >> top_bit_), word(UINT64_MAX)};
  } else {
    last = {words[0], words[1], left_, logic(input_x | input_y, words[3], closing_[0])};
  }
  for (size_t i = 0; i < words.size(); ++i) words[i] = choose(is_over(), last[i], words[i]);
  std::ranges::copy(in_order.unpack(words), bytes.begin());
  return state;
}

}  // namespace hashjit::codegen
