// What the SHA instructions of x86 and Arm compute.
#include <bit>
#include <stdexcept>

#include "codegen/ir/eval.hpp"
#include "codegen/ir/hardware.hpp"

namespace hashjit::codegen {
namespace {

template <class Word>
struct Sha2 {
  static constexpr Sigmas sigmas = sizeof(Word) == 4 ? sha256_sigmas : sha512_sigmas;

  static Word mix(Word x, const spec::Sigma& amounts, bool shifts) {
    const auto rotr = [&](unsigned amount) { return std::rotr(x, static_cast<int>(amount)); };
    return rotr(amounts[0]) ^ rotr(amounts[1]) ^ (shifts ? x >> amounts[2] : rotr(amounts[2]));
  }
  // `t1`, `t2`, `small0` and `small1` add the standard's function to `sum`.
  static Word t1(Word sum, Word e, Word f, Word g) {
    return sum + mix(e, sigmas.big1, false) + ((e & f) ^ (~e & g));
  }
  static Word t2(Word sum, Word a, Word b, Word c) {
    return sum + mix(a, sigmas.big0, false) + ((a & b) ^ (a & c) ^ (b & c));
  }
  static Word small0(Word sum, Word x) { return sum + mix(x, sigmas.small0, true); }
  static Word small1(Word sum, Word x) { return sum + mix(x, sigmas.small1, true); }
};
using Sha256 = Sha2<uint32_t>;
using Sha512 = Sha2<uint64_t>;

std::array<Words, 2> sha256_rounds(Words abcd, Words efgh, const Words& wk, size_t rounds) {
  for (size_t t = 0; t < rounds; ++t) {
    const uint32_t t1 = Sha256::t1(efgh[3] + wk[t], efgh[0], efgh[1], efgh[2]);
    efgh = {static_cast<uint32_t>(abcd[3] + t1), efgh[0], efgh[1], efgh[2]};
    abcd = {Sha256::t2(t1, abcd[0], abcd[1], abcd[2]), abcd[0], abcd[1], abcd[2]};
  }
  return {abcd, efgh};
}

Words sha256_expand2(const Words& partial, const Words& last) {
  const uint32_t first = Sha256::small1(partial[0], last[2]);
  const uint32_t second = Sha256::small1(partial[1], last[3]);
  return {first, second, Sha256::small1(partial[2], first), Sha256::small1(partial[3], second)};
}

uint32_t rotl(uint64_t x, int amount) { return std::rotl(static_cast<uint32_t>(x), amount); }
Words reversed(const Words& x) { return {x[3], x[2], x[1], x[0]}; }

Words sha1_rounds(Words abcd, uint64_t e, const Words& w, uint64_t k, uint64_t stage) {
  for (const uint64_t word : w) {
    const auto [a, b, c, d] = abcd;
    const uint64_t choice = (b & c) ^ (~b & d);
    const uint64_t majority = (b & c) ^ (b & d) ^ (c & d);
    const uint64_t f = std::array{choice, b ^ c ^ d, majority, b ^ c ^ d}[stage];
    abcd = {static_cast<uint32_t>(rotl(a, 5) + f + e + word + k), a, rotl(b, 30), c};
    e = d;
  }
  return abcd;
}

Words sha1_expand2(const Words& partial, const Words& last) {
  const uint32_t first = rotl(partial[0] ^ last[1], 1);
  return {first, rotl(partial[1] ^ last[2], 1), rotl(partial[2] ^ last[3], 1), rotl(partial[3] ^ first, 1)};
}

}  // namespace

Words eval_sha(const Node& node, const Arguments& args) {
  const auto& [x, y, z] = args;
  switch (node.op) {
    case Op::x86_sha256_rounds: {
      const auto [abcd, efgh] = sha256_rounds({y[3], y[2], x[3], x[2]}, {y[1], y[0], x[1], x[0]}, z, 2);
      return {efgh[1], efgh[0], abcd[1], abcd[0]};
    }
    case Op::sha256_expand1:
      return {Sha256::small0(x[0], x[1]), Sha256::small0(x[1], x[2]), Sha256::small0(x[2], x[3]),
              Sha256::small0(x[3], y[0])};
    case Op::x86_sha256_expand2: return sha256_expand2(x, y);
    case Op::x86_sha1_rounds:
      return reversed(sha1_rounds(reversed(x), 0, reversed(y), x86_sha1_constants[node.imm[0]], node.imm[0]));
    case Op::x86_sha1_next_e: return {y[0], y[1], y[2], static_cast<uint32_t>(y[3] + rotl(x[3], 30))};
    case Op::x86_sha1_expand1: return {x[0] ^ y[2], x[1] ^ y[3], x[2] ^ x[0], x[3] ^ x[1]};
    case Op::x86_sha1_expand2: return reversed(sha1_expand2(reversed(x), reversed(y)));
    case Op::arm_sha256_abcd: return sha256_rounds(x, y, z, 4)[0];
    case Op::arm_sha256_efgh: return sha256_rounds(y, x, z, 4)[1];
    case Op::arm_sha256_expand2:
      return sha256_expand2({x[0] + y[1], x[1] + y[2], x[2] + y[3], x[3] + z[0]}, z);
    case Op::arm_sha512_t1: {
      const uint64_t first = Sha512::t1(x[1], z[1], y[0], y[1]);
      return {Sha512::t1(x[0], first + z[0], z[1], y[0]), first};
    }
    case Op::arm_sha512_ab: {
      const uint64_t first = Sha512::t2(x[1], z[0], z[1], y[0]);
      return {Sha512::t2(x[0], first, z[0], z[1]), first};
    }
    case Op::arm_sha512_expand1: return {Sha512::small0(x[0], x[1]), Sha512::small0(x[1], y[0])};
    case Op::arm_sha512_expand2:
      return {Sha512::small1(x[0] + z[0], y[0]), Sha512::small1(x[1] + z[1], y[1])};
    case Op::arm_sha1_rounds: return sha1_rounds(x, y[0], z, 0, node.imm[0]);
    case Op::arm_sha1_next_e: return {rotl(x[0], 30)};
    case Op::arm_sha1_expand1:
      return {x[0] ^ x[2] ^ z[0], x[1] ^ x[3] ^ z[1], x[2] ^ y[0] ^ z[2], x[3] ^ y[1] ^ z[3]};
    case Op::arm_sha1_expand2: return sha1_expand2(x, y);
    default: throw std::logic_error("this op has no value of its own");
  }
}

}  // namespace hashjit::codegen
