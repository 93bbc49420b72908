// Turns a row of the AArch64 table and a word's fields into steps.
#include <array>
#include <bit>
#include <cstdio>

#include "codegen/audit/a64_table.hpp"
#include "codegen/audit/instruction.hpp"

namespace hashjit::audit {
namespace a64 {
namespace {

using Flow = Instruction::Flow;

constexpr Place link = 30, sp = 31;
constexpr Place flags = first_flag;  // every instruction that sets one sets all
constexpr size_t word_size = 4;

// The lowest bits of the register fields.
constexpr unsigned rd = 0, rt = 0, rn = 5, rt2 = 10, rm = 16;

class Translator {
 public:
  explicit Translator(std::span<const uint8_t> code) {
    if (code.size() < word_size) return;
    for (size_t i = 0; i < word_size; ++i) word_ |= uint32_t{code[i]} << (8 * i);
    match_ = find_row(word_);
  }

  [[nodiscard]] std::string text() const {
    std::array<char, 16> hex{};
    std::snprintf(hex.data(), hex.size(), " [%08x]", word_);
    return std::string(match_ ? match_->name : "(unknown)") + hex.data();
  }

  Instruction translate() {
    out_.size = word_size;
    if (!match_) {
      out_.refusal = not_listed;
      return std::move(out_);
    }
    out_.is_unpromised = match_->name == "fmov" || match_->name == "fneg";
    read_registers();
    const Row& row = *match_->row;
    if (row.sets_flags) out_.mix(only(flags), sources_);
    switch (row.form) {
      case Form::mix: out_.mix(results_, sources_); break;
      case Form::with_flags: out_.mix(results_, sources_ | only(flags)); break;
      case Form::refused: out_.refusal = not_listed; break;
      case Form::pc_relative: out_.mix(results_, only(program_counter)); break;
      case Form::add_immediate: add(zero, 0, field(10, 12) << 12 * field(22, 1)); break;
      case Form::add_shifted:
        field(22, 2) == 0 && field(10, 6) < 32 ? add(reg(rm), field(10, 6), 0) : out_.mix(results_, sources_);
        break;
      case Form::add_extended: add(extended_index(), field(10, 3), 0); break;
      case Form::logic_immediate: logic_immediate(); break;
      case Form::logic_shifted: logic_shifted(); break;
      case Form::move_wide: move_wide(); break;
      case Form::scaled: transfer(reg(rt), {reg(rn), field(10, 12) * single_size()}, single_size()); break;
      case Form::unscaled: unscaled(); break;
      case Form::indexed:
        transfer(reg(rt), {reg(rn), 0, extended_index(), field(12, 1) != 0 ? single_size() : 1},
                 single_size());
        break;
      case Form::literal: out_.load(reg(rt), {program_counter}, 4 << field(30, 2)); break;
      case Form::prefetch: out_.load(zero, {reg(rn), field(10, 12) * 8}, 1); break;
      case Form::pair: pair(); break;
      case Form::structures: list(structure_registers() * (8 << field(30, 1))); break;
      case Form::element: list(element_size()); break;
      case Form::jump: go(Flow::jump, signed_field(0, 26), 0); break;
      case Form::branch_on_flags: go(Flow::branch, signed_field(5, 19), only(flags)); break;
      case Form::branch_on_zero: go(Flow::branch, signed_field(5, 19), sources_); break;
      case Form::branch_on_bit: go(Flow::branch, signed_field(5, 14), sources_); break;
      case Form::leave: out_.flow = Flow::leave; out_.destination = reg(rn);
    }
    return std::move(out_);
  }

 private:
  [[nodiscard]] int64_t field(unsigned low, unsigned bits) const { return word_ >> low & ((1U << bits) - 1); }
  [[nodiscard]] int64_t signed_field(unsigned low, unsigned bits) const {
    return field(low, bits) - (field(low + bits - 1, 1) << bits);
  }
  [[nodiscard]] bool is_wide() const { return field(31, 1) != 0; }
  [[nodiscard]] char letter(unsigned bit) const { return match_->row->pattern[31 - bit]; }

  [[nodiscard]] Place reg(unsigned low) const {
    if (letter(low) == 'v') return vectors;
    const auto number = static_cast<Place>(field(low, 5));
    return number != sp || letter(low) == 'R' || letter(low) == 'W' ? number : zero;
  }

  void read_registers() {
    for (const unsigned low : {rd, rn, rt2, rm}) {
      const char role = letter(low);
      if (role == 'r' || role == 'R' || role == 'b' || role == 'v') sources_ |= only(reg(low));
      if (role == 'w' || role == 'W' || role == 'b') results_ |= only(reg(low));
    }
  }

  void go(Flow flow, int64_t words, Places condition) {
    out_.flow = flow;
    out_.target = words * static_cast<int64_t>(word_size);
    out_.condition = condition;
  }

  // Part of a register is no longer a pointer.
  Place extended_index() {
    if (field(13, 2) == 3) return reg(rm);
    out_.mix(only(scratch), only(reg(rm)));
    return scratch;
  }

  void add(Place index, int64_t shift, int64_t number) {
    if (!is_wide()) return out_.mix(results_, sources_);
    const int64_t sign = field(30, 1) != 0 ? -1 : 1;
    out_.set(reg(rd), {reg(rn), sign * number, index, sign << shift});
  }

  void set_constant(uint64_t value) {
    out_.set(reg(rd), {zero, static_cast<int64_t>(is_wide() ? value : value & UINT32_MAX)});
  }

  // A rotated run of ones, repeated; or 0 where the fields name none.
  [[nodiscard]] uint64_t bit_pattern() const {
    const auto sizes = static_cast<unsigned>(field(22, 1) << 6 | (~field(10, 6) & 63));
    const unsigned period = std::bit_floor(sizes);
    if (period < 2 || (period == 64 && !is_wide())) return 0;
    const unsigned ones = field(10, 6) % period + 1;
    if (ones == period) return 0;
    uint64_t bits = 0;
    for (unsigned at = 0; at < 64; at += period) bits |= ((uint64_t{1} << ones) - 1) << at;
    return std::rotr(bits, static_cast<int>(field(16, 6)));
  }

  void logic_immediate() {
    const uint64_t bits = bit_pattern();
    if (bits == 0) {
      out_.refusal = not_listed;
    } else if (match_->name == "and" && is_wide()) {
      out_.mask(reg(rd), reg(rn), static_cast<int64_t>(bits));
    } else if (match_->name == "orr" && reg(rn) == zero) {
      set_constant(bits);
    } else {
      out_.mix(results_, sources_);
    }
  }

  void logic_shifted() {
    const bool is_move = match_->name == "orr" && is_wide() && reg(rn) == zero && field(10, 6) == 0;
    is_move ? out_.set(reg(rd), {reg(rm)}) : out_.mix(results_, sources_);
  }

  void move_wide() {
    const int64_t shift = 16 * field(21, 2), bits = field(5, 16) << shift;
    if (match_->name != "movk") return set_constant(match_->name == "movn" ? ~bits : bits);
    out_.mask(reg(rd), reg(rd), ~(int64_t{0xffff} << shift) & (is_wide() ? -1 : int64_t{UINT32_MAX}));
    out_.set(reg(rd), {reg(rd), bits});
  }

  void transfer(Place place, const Sum& address, unsigned size) {
    match_->name.starts_with("ld") ? out_.load(place, address, size) : out_.store(place, address, size);
  }

  [[nodiscard]] unsigned single_size() const {
    return reg(rt) == vectors && field(23, 1) != 0 ? 16 : 1 << field(30, 2);
  }

  // The architecture leaves open what happens to a base that is also transferred.
  void write_back(const Sum& address) {
    if ((results_ & only(reg(rn))) != 0) out_.refusal = not_listed;
    out_.set(reg(rn), address);
  }

  void unscaled() {
    const bool is_post_index = field(10, 2) == 1;
    const Sum moved = {reg(rn), signed_field(12, 9)};
    transfer(reg(rt), is_post_index ? Sum{reg(rn)} : moved, single_size());
    if (field(10, 1) != 0) write_back(moved);
  }

  void pair() {
    const unsigned size = 4 << (reg(rt) == vectors ? field(30, 2) : field(31, 1));
    const int64_t distance = signed_field(15, 7) * size;
    if (field(22, 1) != 0 && field(rt, 5) == field(rt2, 5)) out_.refusal = not_listed;
    // The first load may overwrite the base.
    out_.set(scratch, {reg(rn), field(23, 2) == 1 ? 0 : distance});
    transfer(reg(rt), {scratch}, size);
    transfer(reg(rt2), {scratch, size}, size);
    if (field(23, 1) != 0) write_back({reg(rn), distance});
  }

  [[nodiscard]] unsigned structure_registers() const { return field(12, 4) == 7 ? 1 : 4 - field(14, 2); }

  [[nodiscard]] unsigned element_size() const {
    const int64_t scale = field(14, 2);
    return 1 << (scale == 3 ? field(10, 2) : scale == 2 ? 2 + field(10, 1) : scale);
  }

  void list(unsigned size) {
    transfer(vectors, {reg(rn)}, size);
    if (field(23, 1) != 0) write_back({reg(rn), reg(rm) == zero ? size : 0, reg(rm)});
  }

  uint32_t word_ = 0;
  std::optional<Match> match_;
  Places sources_ = 0, results_ = 0;
  Instruction out_;
};

}  // namespace
}  // namespace a64

constexpr Decoder a64_decoder = {
    [](std::span<const uint8_t> code) { return a64::Translator(code).translate(); },
    [](std::span<const uint8_t> code, size_t /*offset*/) { return a64::Translator(code).text(); },
    0,
    1,
    a64::sp,
    a64::link};

}  // namespace hashjit::audit
