// Loads from messages that may end anywhere. No load touches a byte outside its message, and nothing
// branches, since the lengths of ragged messages can't be predicted. Only the lane table decides an address.
//
// AVX-512 masks each line's load by the message's size. Elsewhere, the prologue copies each message's end to
// the frame, and each load takes one of two addresses: in the message, or in that copy.
#include "codegen/machine/select.hpp"

namespace hashjit::codegen {

InstructionSelector::Block& InstructionSelector::block_of(unsigned lane) {
  Block& block = blocks_[lane];
  if (block.start != no_reg) return block;
  const Reg moved = distance(Field::input);
  block.overrun = integer(Op::sub, moved, table_field(Field::counter, lane, MessageEnd::size_bytes));
  block.start = integer(Op::add, table_field(Field::input, lane), moved);
  return block;
}

Reg InstructionSelector::masked_line(unsigned lane, size_t offset) {
  Block& block = block_of(lane);
  const auto [line, is_new] = block.lines.try_emplace(offset);
  if (is_new)
    line->second = load_masked(block.start, block.overrun, offset, program_.regions.end_marker.value_or(0));
  return line->second;
}

Reg InstructionSelector::load_from_message(Form form, unsigned lane, size_t offset, size_t size) {
  const size_t line = offset % cache_line + size <= cache_line ? offset - offset % cache_line : offset;
  if (plan_.width > 1 && masked_line(lane, line) != no_reg)
    return load_from(form, masked_line(lane, line), offset - line, size);
  Block& block = block_of(lane);
  if (block.in_tail == no_reg) copy_tail(lane, block);
  // Neighbouring words share their choice.
  const size_t end = size == packed_size ? offset + size : (offset + size + packed_size - 1) & -packed_size;
  const auto [start, is_new] = block.starts.try_emplace(end);
  if (is_new)
    start->second = replace_above(block.start, block.in_tail, block.past_whole, -static_cast<int>(end));
  return load(form, start->second, offset, size);
}

// The copy has the message's last whole 16 bytes, then the rest with the marker, and then a block of zeros.
// What a message is too short for is read from the lane table, and never used.
void InstructionSelector::copy_tail(unsigned lane, Block& block) {
  constexpr int piece = packed_size, half = pointer_form.size;
  const size_t block_size = program_.regions.input.size;
  phase_ = Phase::prologue;
  const Reg size = table_field(Field::counter, lane, MessageEnd::size_bytes),
            input = table_field(Field::input, lane);
  Reg at = integer(Op::add, input, size), low = integer(program_.regions.end_marker.value_or(0)),
      high = no_reg;
  // From the end backwards, each bit of the size says whether so many more bytes go in front.
  for (uint8_t bytes = 1; bytes < piece; bytes *= 2) {
    const Reg taken = integer(Op::logic, size, integer(bytes), input_x & input_y);
    at = integer(Op::sub, at, taken);
    Reg longer = load(pointer_form, replace_above(MachineCode::lanes, at, taken, 0), 0, bytes);
    if (bytes == half) {
      high = replace_above(integer(0), low, taken, 0);
    } else {
      longer =
          integer(Op::logic, longer, integer(Op::shl, low, no_reg, size_t{8} * bytes), input_x | input_y);
    }
    low = replace_above(low, longer, taken, 0);
  }
  const Reg whole = integer(Op::sub, at, input);
  const Reg before = replace_above(MachineCode::lanes, integer(Op::sub, at, integer(piece)), whole, 0);

  const Reg copy = emit(frame_address(no_reg, kernel_.own_frame_size), pointer_form);
  kernel_.own_frame_size += (2 * packed_size + block_size + cache_line - 1) & -cache_line;
  const Form form = plan_.units == Units::words && plan_.width == 1 ? pointer_form : packed_form;
  for (size_t i = 0; i < packed_size; i += form.size)
    store(load(form, before, i, form.size), copy, i, form.size);
  store(low, copy, piece, half);
  store(high, copy, piece + half, half);
  for (size_t i = 0; i < block_size; i += form.size)
    store(splat(form, 0), copy, 2 * packed_size + i, form.size);
  const Reg rest = advance(copy, piece);

  phase_ = Phase::body;
  block.past_whole = integer(Op::sub, distance(Field::input), whole);
  block.in_tail =
      integer(Op::add, replace_above(block.past_whole, integer(piece), block.past_whole, piece), rest);
}

}  // namespace hashjit::codegen
