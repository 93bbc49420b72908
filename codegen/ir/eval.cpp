#include "codegen/ir/eval.hpp"

namespace hashjit::codegen {
namespace {

uint64_t eval_word(const Node& node, uint64_t x, uint64_t y, uint64_t z, unsigned bits) {
  const Words& imm = node.imm;
  const auto rotr = [&](uint64_t amount) { return x >> amount | x << (bits - amount); };
  switch (node.op) {
    case Op::add: return x + y;
    case Op::sub: return x - y;
    case Op::shl: return x << imm[0];
    case Op::shr: return x >> imm[0];
    case Op::rotr: return rotr(imm[0]);
    case Op::bswap: return __builtin_bswap64(x) >> (64 - bits);
    case Op::logic: return apply_table(imm[0], x, y, z);
    default: return rotr(imm[0]) ^ rotr(imm[1]) ^ (imm[3] != 0 ? x >> imm[2] : rotr(imm[2]));
  }
}

}  // namespace

Words eval(const Node& node, const Arguments& args, unsigned word_bits) {
  const size_t word_size = word_bits / 8;
  Words result = {};
  switch (node.op) {
    case Op::constant: return node.imm;
    case Op::fresh: return args[0];
    case Op::pack: return {args[0][0]};
    case Op::pair: return {(args[0][0] + node.imm[0]) & UINT32_MAX, (args[1][0] + node.imm[1]) & UINT32_MAX};
    case Op::extract: return {args[0][node.imm[0]]};
    case Op::shuffle:
      for (size_t index = 0; const uint8_t from : node.choices()) {
        if (from != zero_byte) {
          add_byte(result, index, word_size,
                   byte_of(args[from / packed_size], from % packed_size, word_size));
        }
        ++index;
      }
      return result;
    case Op::shr_pairs:
      for (const size_t low : {0, 2}) {
        const uint64_t pair = (args[0][low + 1] << 32 | args[0][low]) >> node.imm[0];
        result[low] = pair & UINT32_MAX;
        result[low + 1] = pair >> 32;
      }
      return result;
    case Op::add:
    case Op::sub:
    case Op::shl:
    case Op::shr:
    case Op::rotr:
    case Op::bswap:
    case Op::logic:
    case Op::sigma:
      for (size_t i = 0; i < (node.type == Type::word ? 1 : packed_size / word_size); ++i) {
        result[i] = eval_word(node, args[0][i], args[1][i], args[2][i], word_bits);
        result[i] &= ~uint64_t{0} >> (64 - word_bits);
      }
      return result;
    default: return eval_sha(node, args);
  }
}

}  // namespace hashjit::codegen
