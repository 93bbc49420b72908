// Chooses x86 instructions: general, SSSE3, AVX, AVX2, AVX-512 and SHA-NI.
//
// Most nodes become one instruction. Its operands say where they may lie (Access), so the allocator can leave
// one in memory. A load whose value is added is folded into the addition, and a shuffle takes the cheapest
// instruction that moves its bytes. The choice among SSE, VEX and EVEX is left to the encoder.
#include <algorithm>
#include <optional>
#include <stdexcept>

#include "codegen/machine/architecture.hpp"
#include "codegen/x86/opcodes.hpp"

namespace hashjit::codegen {
namespace x86 {
namespace {

// The 32-bit words that a shuffle takes, if it takes only whole ones.
std::optional<std::array<unsigned, 4>> whole_dwords(const ByteChoices& choices) {
  std::array<unsigned, 4> dwords = {};
  for (size_t i = 0; i < packed_size; ++i) {
    dwords[i / 4] = choices[i / 4 * 4] / 4;
    if (choices[i] == zero_byte || choices[i] != 4 * dwords[i / 4] + i % 4) return std::nullopt;
  }
  return dwords;
}

int64_t shuffle_imm(const std::array<unsigned, 4>& dwords) {
  return dwords[0] % 4 | dwords[1] % 4 << 2 | dwords[2] % 4 << 4 | dwords[3] % 4 << 6;
}

class X86Selector final : public InstructionSelector, FrameInstructions {
 public:
  X86Selector(MachineCode& kernel, const Program& program, const Plan& plan, const Target& target,
              Extras extras)
      : InstructionSelector(kernel, program, plan),
        target_(target),
        vector_rounds_(plan.rounds_unit() == Unit::vector),
        is_keyed_(extras.wipe) {}

  [[nodiscard]] Instruction count_down(Reg result, Reg count) const override {
    return giving(result, describe(Opcode::sub_imm, Bank::general, {{count}}, 1));
  }
  [[nodiscard]] const FrameInstructions* frame_instructions() const override { return this; }
  [[nodiscard]] size_t broadcast_size(const Instruction& in) const override {
    return target_.has(Feature::avx512) ? x86::broadcast_size(opcode_of(in)) : 0;
  }
  [[nodiscard]] Instruction frame_address(Reg result, size_t offset) const override {
    return giving(result, at(describe(Opcode::lea_frame, Bank::general, {}), offset, 0));
  }

 private:
  [[nodiscard]] Instruction plus(Reg result, Reg value, size_t amount) const override {
    return giving(result, describe(Opcode::add_imm, Bank::general, {{value}}, static_cast<int64_t>(amount)));
  }
  [[nodiscard]] Instruction read(Reg result, Reg pointer, size_t offset) const override {
    const Instruction in = describe(Opcode::load_dq, Bank::vector, {{pointer, Access::address}});
    return giving(result, at(in, offset, form_of(result).size));
  }
  [[nodiscard]] Instruction write(Reg value, Reg pointer, size_t offset) const override {
    return at(describe(Opcode::store_dq, Bank::vector, {{pointer, Access::address}, {value}}), offset,
              form_of(value).size);
  }

  static Instruction giving(Reg result, Instruction in) {
    in.result = result;
    return in;
  }

  [[nodiscard]] Instruction describe(Opcode opcode, Bank bank, std::initializer_list<Use> uses,
                                     int64_t imm = 0) const {
    const OpcodeInfo& about = info(opcode);
    const bool is_binary = about.operands == Operands::binary || about.operands == Operands::commutative;
    Instruction in{
        .opcode = static_cast<uint16_t>(opcode),
        .imm = imm,
        .tied = about.operands == Operands::in_place ||
                (is_binary && (bank == Bank::general || !target_.has(Feature::avx))),
        .commutes = about.operands == Operands::commutative,
        .work = about.work,
    };
    std::ranges::copy(uses, in.uses.begin());
    return in;
  }

  Reg op(Opcode opcode, std::initializer_list<Use> uses, int64_t imm = 0) {
    const Form form = form_of(uses.begin()->value);
    return emit(describe(opcode, form.bank, uses, imm), form);
  }
  Reg binary(Opcode opcode, Reg first, Reg second, int64_t imm = 0) {
    return op(opcode, {{first}, {second, Access::any}}, imm);
  }
  [[nodiscard]] Opcode by_word(Opcode dword, Opcode qword) const { return word_size() == 4 ? dword : qword; }

  static Instruction at(Instruction in, size_t offset, size_t size) {
    in.displacement = static_cast<int32_t>(offset);
    in.size = size;
    return in;
  }

  // Makes the second operand the memory that `value` was read from, if that read had `size` bytes.
  bool fold_load(Instruction& in, Reg value, size_t size) const {
    const Instruction* source = definition(value);
    if (source == nullptr || info(opcode_of(*source)).operands != Operands::load || source->size != size)
      return false;
    if (source->uses[0].access != Access::reg) {
      in.uses[1] = source->uses[0];
    } else if (form_of(value).bank == Bank::general) {  // it left a vector, which can wait on the stack
      in.uses[1] = {source->uses[0].value, Access::stack};
    } else {
      return false;
    }
    in = at(in, source->displacement, size);
    in.commutes = false;
    return true;
  }

  Reg add(Opcode opcode, Reg x, Reg y) {
    const Form form = form_of(x);
    // In a vector register, only a lone word can come from memory: EVEX reads it as a broadcast.
    if (form.bank != Bank::general && !vector_rounds_) return binary(opcode, x, y);
    for (const auto& [first, second] : {std::pair(x, y), std::pair(y, x)}) {
      Instruction in = describe(opcode, form.bank, {{first}});
      if (fold_load(in, second, word_size())) return emit(in, form);
    }
    return binary(opcode, x, y);
  }

  Reg compute(const Node& node, Form form, const Args& args) override {
    const auto [x, y, z] = args;
    const auto imm = static_cast<int64_t>(node.imm[0]);
    switch (node.op) {
      case Op::pack: return pack(x);
      case Op::extract: return extract(form, x, imm);
      case Op::shuffle: return y == no_reg ? permute(x, node.choices()) : shuffle(x, y, node.choices());
      case Op::shr_pairs: return op(Opcode::psrlq, {{x}}, imm);
      case Op::x86_sha256_rounds: return op(Opcode::sha256rnds2, {{x}, {y, Access::any}, {z, Access::fixed}});
      case Op::sha256_expand1: return binary(Opcode::sha256msg1, x, y);
      case Op::x86_sha256_expand2: return binary(Opcode::sha256msg2, x, y);
      case Op::x86_sha1_rounds: return binary(Opcode::sha1rnds4, x, y, imm);
      case Op::x86_sha1_next_e: return binary(Opcode::sha1nexte, x, y);
      case Op::x86_sha1_expand1: return binary(Opcode::sha1msg1, x, y);
      case Op::x86_sha1_expand2: return binary(Opcode::sha1msg2, x, y);
      default: return form.bank == Bank::general ? general(node.op, imm, x, y) : vector(node.op, imm, args);
    }
  }

  Reg general(Op kind, int64_t imm, Reg x, Reg y) {
    switch (kind) {
      case Op::add: return add(Opcode::add, x, y);
      case Op::sub: return binary(Opcode::sub, x, y);
      case Op::shl: return op(Opcode::shl, {{x}}, imm);
      case Op::shr: return op(Opcode::shr, {{x}}, imm);
      case Op::rotr: return op(target_.has(Feature::bmi) ? Opcode::rorx : Opcode::ror, {{x}}, imm);
      case Op::bswap: return op(Opcode::bswap, {{x}});
      case Op::logic:
        if (y == no_reg) return op(Opcode::bit_not, {{x}});
        return binary(
            std::array{Opcode::bit_and, Opcode::bit_or, Opcode::bit_xor, Opcode::andn}.at(logic_index(imm)),
            x, y);
      default: throw std::logic_error("x86 has no instruction for this op");
    }
  }

  Reg vector(Op kind, int64_t imm, const Args& args) {
    const auto [x, y, z] = args;
    // Only EVEX shifts take a memory operand.
    const Use shifted = {x, target_.has(Feature::avx512) ? Access::any : Access::reg};
    switch (kind) {
      case Op::add: return add(by_word(Opcode::paddd, Opcode::paddq), x, y);
      case Op::sub: return binary(by_word(Opcode::psubd, Opcode::psubq), x, y);
      case Op::shl:
        return imm == 1 ? vector(Op::add, 0, {x, x})
                        : op(by_word(Opcode::pslld, Opcode::psllq), {shifted}, imm);
      case Op::shr: return op(by_word(Opcode::psrld, Opcode::psrlq), {shifted}, imm);
      case Op::rotr: {
        if (target_.has(Feature::avx512)) return op(by_word(Opcode::prord, Opcode::prorq), {shifted}, imm);
        if (imm % 8 == 0)
          return permute_words(x, [&](size_t byte) { return (byte + imm / 8) % word_size(); });
        const Reg low = vector(Op::shr, imm, args);
        return binary(Opcode::por, low, vector(Op::shl, static_cast<int64_t>(8 * word_size()) - imm, args));
      }
      case Op::bswap: return permute_words(x, [&](size_t byte) { return word_size() - 1 - byte; });
      case Op::logic:
        if (y == no_reg) return binary(Opcode::pxor, x, splat(form_of(x), ~uint64_t{0}));
        if (z != no_reg) return op(Opcode::pternlog, {{x}, {y}, {z, Access::any}}, imm);
        return binary(std::array{Opcode::pand, Opcode::por, Opcode::pxor, Opcode::pandn}.at(logic_index(imm)),
                      x, y);
      default: throw std::logic_error("x86 has no instruction for this op");
    }
  }

  Reg pack(Reg word) {
    if (form_of(word).bank == Bank::general) return between_banks(packed_form, word);
    return permute(word, choices_from([&](size_t i) { return i < word_size() ? i : zero_byte; }));
  }

  Reg extract(Form form, Reg packed, size_t index) {
    const bool is_general = form.bank == Bank::general;
    if (index == 0) return is_general ? between_banks(form, packed) : packed;
    const Opcode opcode = is_general ? Opcode::load : by_word(Opcode::load_d, Opcode::load_q);
    return emit(at(describe(opcode, form.bank, {{packed, Access::stack}}), index * word_size(), word_size()),
                form);
  }

  Reg between_banks(Form form, Reg value) {
    return emit(at(describe(by_word(Opcode::movd, Opcode::movq), form.bank, {{value}}), 0, word_size()),
                form);
  }

  template <class ByteOfWord>
  Reg permute_words(Reg x, const ByteOfWord& from) {
    return permute(x, choices_from([&](size_t i) { return i - i % word_size() + from(i % word_size()); }));
  }

  Reg permute(Reg x, const ByteChoices& choices) {
    const auto dwords = whole_dwords(choices);
    if (!dwords) return binary(Opcode::pshufb, x, constant(form_of(x), choices));
    if (*dwords == std::array<unsigned, 4>{0, 1, 2, 3}) return x;
    return op(Opcode::pshufd, {{x, Access::any}}, shuffle_imm(*dwords));
  }

  // The builder makes `x` the source of the first byte that isn't zero.
  Reg shuffle(Reg x, Reg y, const ByteChoices& choices) {
    if (std::ranges::adjacent_find(choices, [](uint8_t a, uint8_t b) { return b != a + 1; }) ==
        choices.end()) {
      return binary(Opcode::palignr, y, x, choices[0]);
    }
    // With two dwords or fewer from each, one shufps brings them together.
    std::array<std::vector<unsigned>, 2> needed;
    ByteChoices rest = choices;
    for (uint8_t& from : rest) {
      if (from == zero_byte) continue;
      std::vector<unsigned>& dwords = needed[from / packed_size];
      if (std::ranges::count(dwords, from / 4) == 0) dwords.push_back(from / 4);
      from = from / packed_size * 8 + 4 * (std::ranges::find(dwords, from / 4) - dwords.begin()) + from % 4;
    }
    if (needed[0].size() <= 2 && needed[1].size() <= 2) {
      if (is_keyed_) return shuffle_by_halves({x, y}, needed, choices);
      const int64_t imm = shuffle_imm({needed[0][0], needed[0].back(), needed[1][0], needed[1].back()});
      return permute(binary(Opcode::shufps, x, y, imm), rest);
    }
    std::array<Reg, 2> halves = {x, y};
    for (size_t source = 0; source < halves.size(); ++source) {
      std::ranges::transform(choices, rest.begin(), [&](uint8_t from) {
        return from / packed_size == source ? from % packed_size : zero_byte;
      });
      halves[source] = permute(halves[source], rest);
    }
    return binary(Opcode::por, halves[0], halves[1]);
  }

  // Intel doesn't list shufps as taking a fixed time. In its place, each source's needed dwords go to one
  // half of it, where they often are already, and an unpack joins the two halves.
  Reg shuffle_by_halves(std::array<Reg, 2> sources, const std::array<std::vector<unsigned>, 2>& needed,
                        ByteChoices choices) {
    const unsigned half = needed[0][0] % 4 / 2;
    std::array<unsigned, 8> places = {};  // of each source's dwords, after the unpack
    for (unsigned source = 0; source < 2; ++source) {
      const unsigned first = needed[source][0], last = needed[source].back();
      const bool is_in_half = first % 4 / 2 == half && last % 4 / 2 == half;
      if (!is_in_half)
        sources[source] =
            op(Opcode::pshufd, {{sources[source], Access::any}}, shuffle_imm({first, last, first, last}));
      places[last] = 2 * source + (is_in_half ? last % 2 : 1);
      places[first] = 2 * source + (is_in_half ? first % 2 : 0);
    }
    for (uint8_t& from : choices) from = from == zero_byte ? from : 4 * places[from / 4] + from % 4;
    return permute(zip(sources[0], sources[1], 8, half == 1), choices);
  }

  Reg load(Form form, Reg pointer, size_t offset, size_t size) override {
    Opcode opcode = size < 4 ? Opcode::load_narrow : Opcode::load;
    if (form.bank != Bank::general) {
      if (size == 1)
        return between_banks(form,
                             load({Bank::general, static_cast<uint8_t>(word_size())}, pointer, offset, 1));
      opcode = size >= packed_size ? Opcode::load_dq : by_word(Opcode::load_d, Opcode::load_q);
    }
    return emit(at(describe(opcode, form.bank, {{pointer, Access::address}}), offset, size), form);
  }

  void store(Reg value, Reg pointer, size_t offset, size_t size) override {
    Opcode opcode = Opcode::store;
    if (form_of(value).bank == Bank::vector && size == 1) {
      value = between_banks({Bank::general, static_cast<uint8_t>(word_size())}, value);
    } else if (form_of(value).bank != Bank::general) {
      opcode = size == packed_size ? Opcode::store_dq : by_word(Opcode::store_d, Opcode::store_q);
    }
    emit(at(describe(opcode, form_of(value).bank, {{pointer, Access::address}, {value}}), offset, size));
  }

  Reg advance(Reg pointer, size_t bytes) override {
    return op(Opcode::add_imm, {{pointer}}, static_cast<int64_t>(bytes));
  }

  void prefetch(Reg pointer, size_t offset) override {
    emit(at(describe(Opcode::prefetch, Bank::general, {{pointer, Access::address}}), offset, 1));
  }

  Reg replace_above(Reg value, Reg other, Reg number, int limit) override {
    return op(Opcode::cmp_cmovg, {{value}, {other}, {number}}, limit);
  }

  // The bytes that the mask leaves out come from a window into a table, whose middle is the marker.
  Reg load_masked(Reg pointer, Reg overrun, size_t offset, uint8_t marker) override {
    if (!target_.has(Feature::avx512) || !target_.has(Feature::bmi)) return no_reg;
    constexpr Form line = {Bank::vector, cache_line};
    if (offset != 0) overrun = advance(overrun, offset);
    const Reg has_bytes = op(Opcode::sar, {{overrun}}, 63);
    Reg missing = advance(overrun, cache_line);
    missing = op(Opcode::cmp_cmova, {{missing}, {integer(0)}, {missing}}, cache_line);
    const Reg mask = op(Opcode::shrx, {{has_bytes}, {missing}});
    std::vector<uint8_t> table(2 * cache_line);
    table[cache_line] = marker;
    const Reg rest = marker == 0
                         ? splat(line, 0)
                         : load(line, op(Opcode::add, {{missing}, {address_of(table)}}), 0, cache_line);
    return emit(at(describe(Opcode::load_masked, line.bank, {{rest}, {pointer, Access::address}, {mask}}),
                   offset, cache_line),
                line);
  }

  Reg zip(Reg first, Reg second, size_t element_size, bool high) override {
    if (element_size == 4) return binary(high ? Opcode::punpckhdq : Opcode::punpckldq, first, second);
    return binary(high ? Opcode::punpckhqdq : Opcode::punpcklqdq, first, second);
  }

  Reg insert_part(Reg vector, Reg part, size_t index) override {
    Instruction in =
        describe(Opcode::insert_part, Bank::vector, {{vector}, {part}}, static_cast<int64_t>(index));
    fold_load(in, part, packed_size);
    return emit(in, form_of(vector));
  }

  Reg extract_part(Reg vector, size_t index) override {
    return emit(describe(Opcode::extract_part, Bank::vector, {{vector}}, static_cast<int64_t>(index)),
                packed_form);
  }

  Reg unzip_parts(Reg first, Reg second, bool odd) override {
    const unsigned part = odd ? 1 : 0;
    return binary(Opcode::shuffle_parts, first, second, shuffle_imm({part, part + 2, part, part + 2}));
  }

  Reg load_from(Form form, Reg vector, size_t offset, size_t size) override {
    const Opcode opcode = size == packed_size ? Opcode::load_dq : size == 8 ? Opcode::load_q : Opcode::load_d;
    return emit(at(describe(opcode, form.bank, {{vector, Access::stack}}), offset, size), form);
  }

  Target target_;
  bool vector_rounds_;
  bool is_keyed_;
};

}  // namespace
}  // namespace x86

std::unique_ptr<InstructionSelector> x86_selector(MachineCode& kernel, const Program& program,
                                                  const Plan& plan, const Target& target, Extras extras) {
  return std::make_unique<x86::X86Selector>(kernel, program, plan, target, extras);
}

}  // namespace hashjit::codegen
