// Chooses AArch64 instructions: general, NEON and the SHA extensions.
//
// Most nodes become one instruction, and every operand is a register. A shift with one user is folded into
// that user's second operand. A shuffle is looked up among the fixed permutations, and else takes a table.
//
// The SHA-3 extension's four instructions are plain logic, so they serve any hash. Each is a vector xor with
// one more operation folded in, whose result has no other user.
#include <algorithm>
#include <stdexcept>

#include "codegen/a64/opcodes.hpp"
#include "codegen/machine/architecture.hpp"

namespace hashjit::codegen {
namespace a64 {
namespace {

// An instruction that moves bytes without a table.
struct Permutation {
  Opcode opcode;
  size_t element_size;
  int64_t imm;
  ByteChoices choices;
};

std::vector<Permutation> permutations() {
  std::vector<Permutation> list;
  for (const size_t size : {1, 2, 4}) {
    list.push_back({Opcode::rev64, size, 0, choices_from([&](size_t i) { return i ^ (8 - size); })});
    if (size < 4)
      list.push_back({Opcode::rev32, size, 0, choices_from([&](size_t i) { return i ^ (4 - size); })});
  }
  for (int64_t skip = 1; skip < int64_t{packed_size}; ++skip)
    list.push_back({Opcode::ext, 1, skip, choices_from([&](size_t i) { return i + skip; })});
  for (const size_t size : {4, 8}) {
    for (const size_t half : {0, 8}) {
      const auto from = [&](size_t i) {
        return i / size % 2 * packed_size + half + i / size / 2 * size + i % size;
      };
      list.push_back({half == 0 ? Opcode::zip1 : Opcode::zip2, size, 0, choices_from(from)});
    }
  }
  return list;
}

class A64Selector final : public InstructionSelector {
 public:
  A64Selector(MachineCode& kernel, const Program& program, const Plan& plan, const Target& target)
      : InstructionSelector(kernel, program, plan),
        has_sha3_(target.has(Feature::arm_sha3) && !plan.plain),
        nodes_(program.nodes),
        uses_(count_uses(program)),
        last_user_(nodes_.size()) {
    for (const Node& node : nodes_) {
      for (size_t i = 0; i < node.arity(); ++i) {
        const Node*& last = last_user_[node.args[i]];
        if (last == nullptr || std::pair(last->phase, last->time) <= std::pair(node.phase, node.time))
          last = &node;
      }
    }
    for (const Carry& carry : program.carries) last_user_[carry.next] = nullptr;
  }

  [[nodiscard]] Instruction count_down(Reg result, Reg count) const override {
    Instruction in = describe(Opcode::subs_imm, {{count}}, 1);
    in.result = result;
    return in;
  }
  [[nodiscard]] Instruction frame_address(Reg result, size_t offset) const override {
    Instruction in = describe(Opcode::add_to_sp, {}, static_cast<int64_t>(offset));
    in.result = result;
    return in;
  }

 private:
  [[nodiscard]] Instruction describe(Opcode opcode, std::initializer_list<Use> uses, int64_t imm = 0,
                                     size_t size = 0) const {
    const OpcodeInfo& about = info(opcode);
    Instruction in{.opcode = static_cast<uint16_t>(opcode),
                   .imm = imm,
                   .size = static_cast<uint8_t>(size == 0 ? word_size() : size),
                   .tied = about.tied,
                   .work = about.work};
    std::ranges::copy(uses, in.uses.begin());
    return in;
  }

  Reg op(Opcode opcode, const Args& args, int64_t imm = 0, size_t size = 0) {
    return emit(describe(opcode, {{args[0]}, {args[1]}, {args[2]}}, imm, size), form_of(args[0]));
  }
  Reg binary(Opcode opcode, Reg x, Reg y, int64_t imm = 0, size_t size = 0) {
    return op(opcode, {x, y, no_reg}, imm, size);
  }
  Reg unary(Opcode opcode, Reg x, int64_t imm = 0, size_t size = 0) {
    return binary(opcode, x, no_reg, imm, size);
  }

  Reg compute(const Node& node, Form form, const Args& args) override {
    const auto imm = static_cast<int64_t>(node.imm[0]);
    switch (node.op) {
      // fmov would be shorter, but Arm doesn't list it as taking a fixed time.
      case Op::pack: return binary(Opcode::ins, splat(form, 0), args[0]);
      case Op::extract: return emit(describe(Opcode::umov, {{args[0]}}, imm), form);
      case Op::shuffle: return shuffle(args[0], args[1], node.choices());
      case Op::shr_pairs: return op(Opcode::ushr, args, imm, 8);
      case Op::arm_sha256_abcd: return sha256_abcd(args);
      case Op::arm_sha256_efgh: return sha256_efgh(args);
      case Op::sha256_expand1: return op(Opcode::sha256su0, args);
      case Op::arm_sha256_expand2: return op(Opcode::sha256su1, args);
      case Op::arm_sha512_t1: return op(Opcode::sha512h, args);
      case Op::arm_sha512_ab: return op(Opcode::sha512h2, args);
      case Op::arm_sha512_expand1: return op(Opcode::sha512su0, args);
      case Op::arm_sha512_expand2: return op(Opcode::sha512su1, args);
      case Op::arm_sha1_rounds:
        return op(std::array{Opcode::sha1c, Opcode::sha1p, Opcode::sha1m, Opcode::sha1p}.at(imm), args);
      case Op::arm_sha1_next_e: return op(Opcode::sha1h, args);
      case Op::arm_sha1_expand1: return op(Opcode::sha1su0, args);
      case Op::arm_sha1_expand2: return op(Opcode::sha1su1, args);
      default: return form.bank == Bank::general ? general(node, args) : vector(node, args);
    }
  }

  // sha256h overwrites the abcd that sha256h2 needs. The copy goes to the latter, off the longer path.
  Reg sha256_abcd(const Args& args) {
    if (definition(args[0]) != nullptr) old_abcd_ = {args[0], binary(Opcode::orr_v, args[0], args[0])};
    return op(Opcode::sha256h, args);
  }
  Reg sha256_efgh(Args args) {
    if (args[1] == old_abcd_.value) args[1] = old_abcd_.copy;
    return op(Opcode::sha256h2, args);
  }

  Reg general(const Node& node, const Args& args) {
    using enum Opcode;
    const auto imm = static_cast<int64_t>(node.imm[0]);
    switch (node.op) {
      case Op::add: return fold_shift(add, node, args, {1, 0});
      case Op::sub: return fold_shift(sub, node, args, {1});
      case Op::shl: return op(lsl, args, imm);
      case Op::shr: return op(lsr, args, imm);
      case Op::rotr: return op(ror, args, imm);
      case Op::bswap: return op(rev, args);
      case Op::logic: {
        if (node.arity() == 1) return op(mvn, args);
        const Opcode opcode = std::array{bit_and, orr, eor, bic, orn}.at(logic_index(imm));
        // bic and orn complement their own second operand.
        if (opcode == bic || opcode == orn) return fold_shift(opcode, node, args, {0});
        return fold_shift(opcode, node, args, {1, 0});
      }
      default: throw std::logic_error("AArch64 has no instruction for this op");
    }
  }

  // The instruction that made an argument, or null if anything but `node` needs it.
  [[nodiscard]] const Instruction* foldable(const Node& node, const Args& args, size_t index) const {
    return index < node.arity() && uses_[node.args[index]] == 1 ? definition(args[index]) : nullptr;
  }

  // `seconds` lists the arguments that may be the second operand. That one comes with a free shift, and in
  // logic with a free rotation. A shift that has other users stays, so folding it would only hold a register.
  Reg fold_shift(Opcode opcode, const Node& node, const Args& args, std::initializer_list<size_t> seconds) {
    for (const size_t second : seconds) {
      const Instruction* source = foldable(node, args, second);
      if (source == nullptr) continue;
      const Opcode kind = opcode_of(*source);
      if (kind == Opcode::lsl || kind == Opcode::lsr || (kind == Opcode::ror && node.op == Op::logic))
        return binary(opcode, args[1 - second], source->uses[0].value, Shift{kind, source->imm}.to_imm());
    }
    const size_t second = *seconds.begin();
    return binary(opcode, args[1 - second], args[second], Shift{}.to_imm());
  }

  Reg vector(const Node& node, const Args& args) {
    using enum Opcode;
    const auto imm = static_cast<int64_t>(node.imm[0]);
    const Reg x = args[0];
    const size_t size = word_size();
    switch (node.op) {
      case Op::add: return op(add_v, args);
      case Op::sub: return op(sub_v, args);
      case Op::shl: return shift_left(x, imm);
      case Op::shr: return op(ushr, args, imm);
      case Op::rotr:
        if (const Instruction* source = foldable(node, args, 0);
            fits_xar(node) && source != nullptr && opcode_of(*source) == eor_v)
          return binary(xar, source->uses[0].value, source->uses[1].value, imm);
        if (imm % 8 != 0) return binary(sri, shift_left(x, static_cast<int64_t>(8 * size) - imm), x, imm);
        return shuffle(x, no_reg,
                       choices_from([&](size_t i) { return i - i % size + (i + imm / 8) % size; }));
      case Op::bswap: return op(size == 4 ? rev32 : rev64, args, 0, 1);
      case Op::logic:
        if (node.arity() == 1) return op(mvn_v, args);
        if (node.arity() == 3) return choose(node, args);
        if (has_sha3_ && imm == (input_x ^ input_y) && !feeds_xar(node)) return fold_into_xor(node, args);
        return binary(std::array{and_v, orr_v, eor_v, bic_v, orn_v}.at(logic_index(imm)), args[1], x);
      default: throw std::logic_error("AArch64 has no instruction for this op");
    }
  }

  [[nodiscard]] bool fits_xar(const Node& node) const {
    return has_sha3_ && node.op == Op::rotr && word_size() == 8;
  }

  // Such an xor stays plain, because xar saves more than any other folding.
  [[nodiscard]] bool feeds_xar(const Node& node) const {
    const auto value = static_cast<size_t>(&node - nodes_.data());
    const Node* user = last_user_[value];
    return uses_[value] == 1 && user != nullptr && user->phase == node.phase && fits_xar(*user);
  }

  // rax1 saves two instructions, so it is tried before bcax and eor3, which save one.
  Reg fold_into_xor(const Node& node, const Args& args) {
    using enum Opcode;
    for (const Opcode wanted : {sri, bic_v, eor_v}) {
      for (const size_t index : {0, 1}) {
        const Instruction* source = foldable(node, args, index);
        if (source == nullptr || opcode_of(*source) != wanted) continue;
        const Reg other = args[1 - index], first = source->uses[0].value, second = source->uses[1].value;
        if (wanted != sri) return op(wanted == bic_v ? bcax : eor3, {other, first, second});
        // sri ends a rotation of its second operand. To the right by 63 is to the left by one.
        if (source->imm == 63) return binary(rax1, other, second);
      }
    }
    return binary(eor_v, args[1], args[0]);
  }

  // More pipes add than shift.
  Reg shift_left(Reg x, int64_t amount) {
    return amount == 1 ? binary(Opcode::add_v, x, x) : unary(Opcode::shl, x, amount);
  }

  // Each form overwrites another operand. One that nothing reads afterwards needs no copy.
  Reg choose(const Node& node, const Args& args) {
    const auto is_spent = [&](size_t i) {
      const Node& arg = nodes_[node.args[i]];
      return last_user_[node.args[i]] == &node && arg.phase == node.phase;
    };
    const auto [mask, if_set, if_clear] = args;
    if (is_spent(2)) return op(Opcode::bit, {if_clear, if_set, mask});
    if (is_spent(1)) return op(Opcode::bif, {if_set, if_clear, mask});
    return op(Opcode::bsl, args);
  }

  // `y` is no_reg where every byte comes from `x`.
  Reg shuffle(Reg x, Reg y, const ByteChoices& choices) {
    const size_t span = y == no_reg ? packed_size : 2 * packed_size;
    for (const Permutation& move : permutations_) {
      if (!std::ranges::equal(move.choices, choices, [&](uint8_t a, uint8_t b) { return a % span == b; }))
        continue;
      const bool is_unary = move.opcode == Opcode::rev32 || move.opcode == Opcode::rev64;
      return binary(move.opcode, x, is_unary ? no_reg : (y == no_reg ? x : y), move.imm, move.element_size);
    }
    // A table of two registers would need them to be neighbours. An index out of range gives zero in tbl, and
    // leaves the byte as it is in tbx.
    const auto indices = [&](size_t source) {
      return constant(packed_form, choices_from([&](size_t i) {
                        return choices[i] / packed_size == source ? choices[i] % packed_size : zero_byte;
                      }));
    };
    const Reg from_x = binary(Opcode::tbl, x, indices(0));
    return y == no_reg ? from_x : op(Opcode::tbx, {from_x, y, indices(1)});
  }

  Reg load(Form form, Reg pointer, size_t offset, size_t size) override {
    Instruction in = describe(Opcode::load, {{pointer, Access::address}}, 0, size);
    in.displacement = static_cast<int32_t>(offset);
    return emit(in, form);
  }

  void store(Reg value, Reg pointer, size_t offset, size_t size) override {
    Instruction in = describe(Opcode::store, {{value}, {pointer, Access::address}}, 0, size);
    in.displacement = static_cast<int32_t>(offset);
    emit(in);
  }

  // An immediate has twelve bits, which may be shifted by twelve.
  Reg advance(Reg pointer, size_t bytes) override {
    for (const size_t part : {bytes & ~size_t{0xFFF}, bytes & 0xFFF}) {
      if (part != 0) pointer = unary(Opcode::add_imm, pointer, static_cast<int64_t>(part));
    }
    return pointer;
  }

  void prefetch(Reg pointer, size_t offset) override {
    emit(describe(Opcode::prefetch, {{pointer, Access::address}}, static_cast<int64_t>(offset)));
  }

  Reg replace_above(Reg value, Reg other, Reg number, int limit) override {
    return op(Opcode::cmp_csel, {value, other, number}, limit);
  }

  Reg zip(Reg first, Reg second, size_t element_size, bool high) override {
    return binary(high ? Opcode::zip2 : Opcode::zip1, first, second, 0, element_size);
  }

  const std::vector<Permutation> permutations_ = permutations();
  bool has_sha3_;
  const std::vector<Node>& nodes_;
  std::vector<unsigned> uses_;
  std::vector<const Node*> last_user_;  // null for a value that the next iteration reads
  struct {
    Reg value = no_reg, copy = no_reg;
  } old_abcd_;
};

}  // namespace
}  // namespace a64

std::unique_ptr<InstructionSelector> a64_selector(MachineCode& kernel, const Program& program,
                                                  const Plan& plan, const Target& target, Extras /*extras*/) {
  return std::make_unique<a64::A64Selector>(kernel, program, plan, target);
}

}  // namespace hashjit::codegen
