// The part of instruction selection that every architecture shares.
//
// The selector visits the program's nodes in order, and emits each one's instructions into the section of the
// node's phase, with the node's time. With several lanes in a vector, a word becomes a vector of that word of
// every lane. Lanes lie apart in memory, so loads and stores transpose; nothing in between knows the width.
// Instructions whose results go unused, as when a load is folded into its user, are removed later.
#include "codegen/machine/select.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <utility>

#include "codegen/ir/eval.hpp"

namespace hashjit::codegen {
namespace {

constexpr size_t pointer_size = pointer_form.size;
constexpr size_t prefetch_distance = 3 * cache_line;

Instructions Loop::* section_of(Phase phase) {
  return std::array{&Loop::prologue, &Loop::body, &Loop::epilogue}[static_cast<size_t>(phase)];
}

Pattern pattern_of(const Words& words, size_t word_size) {
  Pattern pattern;
  for (size_t i = 0; i < pattern.size(); ++i) pattern[i] = byte_of(words, i, word_size);
  return pattern;
}

[[noreturn]] void no_parts() { throw std::logic_error("this architecture has no vectors of several parts"); }

}  // namespace

InstructionSelector::InstructionSelector(MachineCode& kernel, const Program& program, const Plan& plan)
    : kernel_(kernel), program_(program), plan_(plan) {}

Loop InstructionSelector::select_copy(unsigned copy) {
  first_lane_ = copy * plan_.width;
  origins_.clear();
  selected_.clear();
  pointers_.clear();
  distances_.clear();
  loaded_words_.clear();
  blocks_.clear();

  end_ = std::max(0.0F, std::ranges::max(program_.nodes, {}, &Node::time).time);
  loop_.body.reserve(2 * program_.nodes.size());
  std::vector<Node> lane_stores;
  for (const Node& node : program_.nodes) {
    phase_ = node.phase;
    time_ = node.time;
    const auto value = static_cast<Value>(selected_.size());
    selected_.push_back(no_reg);
    if (plan_.is_relay() && node.op == Op::pair) {
      select_pair(value);
    } else if (plan_.is_relay() && node.type == Type::packed && node.op != Op::constant) {
      select_for_each_lane(value, end_ + 1);
    } else if (node.op == Op::store && plan_.width > 1) {
      lane_stores.push_back(node);
    } else {
      selected_[value] = select(node);
    }
  }
  time_ = end_;
  store_lanes(std::move(lane_stores));

  phase_ = Phase::body;
  for (const auto& [place, pointer] : pointers_) {
    const auto [phase, field, lane] = place;
    if (phase != Phase::body || stays_in_table(field)) continue;
    const Reg next = advance(pointer, program_.region(field).stride(plan_.lanes()));
    std::ranges::find(loop_.carried, pointer, &LoopValue::value)->next = next;
  }
  for (const Carry& carry : program_.carries) {
    const Value initial = program_.nodes[carry.value].args[0];
    if (!parts_.contains(carry.value)) {
      loop_.carried.push_back({selected_[carry.value], selected_[initial], selected_[carry.next]});
      continue;
    }
    for (unsigned lane = 0; lane < plan_.width; ++lane)
      loop_.carried.push_back(
          {of_lane(carry.value, lane), of_lane(initial, lane), of_lane(carry.next, lane)});
  }
  return std::exchange(loop_, {});
}

Instruction InstructionSelector::table_entry(Form form, Reg row, size_t offset) {
  phase_ = Phase::body;
  load(form, row, offset, form.size);
  return std::exchange(loop_, {}).body.back();
}

Instructions InstructionSelector::next_row(Reg row, size_t row_size) {
  phase_ = Phase::body;
  advance(row, row_size);
  return std::exchange(loop_, {}).body;
}

Reg InstructionSelector::select(const Node& node) {
  const Form form = form_of(node.type);
  Args args = {no_reg, no_reg, no_reg};
  for (size_t i = 0; i < node.arity(); ++i) args[i] = selected_[node.args[i]];

  switch (node.op) {
    case Op::constant: return node.type == Type::word ? splat(form, node.imm[0]) : constant(form, node.imm);
    case Op::load:
      return plan_.width > 1 ? load_lanes(node)
                             : load_field(form, node.field(), 0, node.offset(), node.size());
    case Op::store: store(args[0], pointer(node.field(), 0), node.offset(), node.size()); return no_reg;
    case Op::carried: return kernel_.add_value(form);
    case Op::fresh:
    case Op::last: return args[0];
    case Op::extract: return plan_.is_relay() ? extract_lanes(node) : compute(node, form, args);
    case Op::bswap:
      // Lanes are loaded long before their use. Swapping at once saves a trip through the stack.
      if (plan_.width > 1 && program_.nodes[node.args[0]].op == Op::load) time_ = definition(args[0])->time;
      [[fallthrough]];
    default: return compute(node, form, args);
  }
}

Form InstructionSelector::form_of(Type type) const {
  if (type == Type::packed && plan_.is_relay()) return {Bank::sha, packed_size};
  if (type == Type::packed || plan_.rounds_unit() == Unit::vector) return packed_form;
  return {plan_.width == 1 ? Bank::general : Bank::vector,
          static_cast<uint8_t>(std::bit_ceil(plan_.width) * word_size())};
}

Reg InstructionSelector::table_field(Field field, unsigned lane, size_t size) {
  return load_field(pointer_form, Field::lane, lane, static_cast<size_t>(field) * pointer_size, size);
}

// A relay, and a batch in vectors, have too many pointers for the registers. One distance moves a field's.
bool InstructionSelector::stays_in_table(Field field) const {
  return plan_.is_relay() || (plan_.width > 1 && program_.region(field).step == Region::Step::shared);
}

// A pointer that moves is carried by the loop, as a rule. One that doesn't is read in the phase that uses it.
Reg InstructionSelector::pointer(Field field, unsigned lane) {
  const auto [found, is_new] = pointers_.try_emplace({phase_, field, lane});
  if (!is_new) return found->second;
  if (phase_ != Phase::body) return found->second = table_field(field, lane);
  if (stays_in_table(field)) {
    const Reg moved = distance(field);
    return found->second = integer(Op::add, table_field(field, lane), moved);
  }
  phase_ = Phase::prologue;
  const Reg initial = table_field(field, lane);
  phase_ = Phase::body;
  found->second = kernel_.add_value(pointer_form);
  loop_.carried.push_back({found->second, initial, no_reg});
  return found->second;
}

Reg InstructionSelector::distance(Field field) {
  const auto [found, is_new] = distances_.try_emplace(field);
  if (is_new) {
    found->second = kernel_.add_value(pointer_form);
    const Reg next = advance(found->second, program_.region(field).stride(plan_.lanes()));
    loop_.carried.push_back({found->second, integer(0), next});
  }
  return found->second;
}

Reg InstructionSelector::load_field(Form form, Field field, unsigned lane, size_t offset, size_t size) {
  if (field == Field::lane)
    return load(form, MachineCode::lanes, (first_lane_ + lane) * lane_size + offset, size);
  if (field == Field::input && program_.regions.end_marker)
    return load_from_message(form, lane, offset, size);
  const Reg start = pointer(field, lane);
  // A core follows only a few streams by itself. It stalls on a burst of prefetches, so they are spread over
  // the rounds, but for those that a loop may take.
  if (plan_.width > 1 && program_.region(field).step == Region::Step::own &&
      offset % cache_line < packed_size) {
    const float now = time_, span = plan_.loop == 0 ? end_ - now : 0;
    time_ += span * static_cast<float>(lane) / static_cast<float>(plan_.width);
    prefetch(start, offset + prefetch_distance);
    time_ = now;
  }
  return load(form, start, offset, size);
}

std::vector<Reg> InstructionSelector::transpose(const std::vector<Reg>& rows) {
  if (rows.size() == 2) return {zip(rows[0], rows[1], 8, false), zip(rows[0], rows[1], 8, true)};
  std::vector<Reg> columns;
  for (const bool high : {false, true}) {
    for (const Reg column : transpose({zip(rows[0], rows[1], 4, high), zip(rows[2], rows[3], 4, high)})) {
      columns.push_back(column);
    }
  }
  return columns;
}

// Column i holds word i of the 16 bytes that `load_lane` gives, for every lane.
std::vector<Reg> InstructionSelector::transpose_lanes(const std::function<Reg(Form, unsigned)>& load_lane) {
  std::vector<Reg> rows(packed_size / word_size());
  for (unsigned lane = 0; lane < plan_.width; ++lane) {
    const size_t part = lane / rows.size();
    const Reg loaded = load_lane(part == 0 ? form_of(Type::word) : packed_form, lane);
    Reg& row = rows[lane % rows.size()];
    row = part == 0 ? loaded : insert_part(row, loaded, part);
  }
  return transpose(rows);
}

std::vector<Reg> InstructionSelector::load_columns(Field field, size_t offset, size_t size) {
  return transpose_lanes(
      [&](Form form, unsigned lane) { return load_field(form, field, lane, offset, size); });
}

void InstructionSelector::note_columns(Field field, size_t offset, const std::vector<Reg>& columns) {
  for (size_t i = 0; i < columns.size(); ++i)
    loaded_words_.try_emplace({field, offset + i * word_size()}, columns[i]);
}

// Where a vector is as long as a cache line, each lane takes one load, and shuffles do the rest. Gives
// whether the word at `offset` lies in such a line.
bool InstructionSelector::load_lines(Field field, size_t offset) {
  const size_t n = packed_size / word_size(), start = offset - offset % cache_line;
  const bool is_masked = field == Field::input && program_.regions.end_marker;
  if (form_of(Type::word).size != cache_line || offset % word_size() != 0 ||
      (is_masked ? masked_line(0, start) == no_reg : start + cache_line > program_.region(field).size))
    return false;
  std::array<std::vector<Reg>, 4> rows;  // for each 16 bytes of the line
  for (unsigned lane = 0; lane < n; ++lane) {
    std::array<Reg, 4> lines;
    for (unsigned part = 0; part < lines.size(); ++part) {
      const unsigned own = lane + part * n;
      lines[part] = is_masked ? masked_line(own, start)
                              : load_field(form_of(Type::word), field, own, start, cache_line);
    }
    for (const bool odd : {false, true}) {
      const Reg low = unzip_parts(lines[0], lines[1], odd), high = unzip_parts(lines[2], lines[3], odd);
      rows[odd ? 1 : 0].push_back(unzip_parts(low, high, false));
      rows[odd ? 3 : 2].push_back(unzip_parts(low, high, true));
    }
  }
  for (size_t i = 0; i < rows.size(); ++i) note_columns(field, start + i * packed_size, transpose(rows[i]));
  return true;
}

Reg InstructionSelector::load_lanes(const Node& node) {
  const Field field = node.field();
  const size_t field_size = program_.region(field).size;
  if (node.size() != word_size() || field_size < packed_size + node.offset() % word_size()) {
    return load_columns(field, node.offset(), node.size())[0];
  }
  // A whole cache line at once: lanes that lie a power of two apart evict each other's lines.
  if (!loaded_words_.contains({field, node.offset()}) && !load_lines(field, node.offset())) {
    const size_t last_start = field_size - packed_size - (field_size - node.offset()) % word_size();
    for (size_t at = node.offset(); at < node.offset() + cache_line; at += packed_size) {
      const size_t offset = std::min(at, last_start);
      if (at == node.offset() || !loaded_words_.contains({field, offset + packed_size - word_size()}))
        note_columns(field, offset, load_columns(field, offset, packed_size));
    }
  }
  return loaded_words_.at({field, node.offset()});
}

void InstructionSelector::store_lanes(std::vector<Node> stores) {
  const size_t n = packed_size / word_size();
  std::ranges::stable_sort(stores, {}, &Node::offset);
  const auto starts_vector = [&](size_t i) {
    return stores[i].size() == word_size() && i + n <= stores.size() &&
           stores[i + n - 1].offset() == stores[i].offset() + packed_size - word_size() &&
           stores[i + n - 1].size() == word_size();
  };
  for (size_t i = 0; i < stores.size();) {
    // Each word that is left over would take a transpose. Several cost less as a vector that overlaps.
    const size_t left = stores.size() - i;
    if (left > 1 && left < n && stores.size() >= n && starts_vector(stores.size() - n)) i = stores.size() - n;
    const Node& first = stores[i];
    phase_ = first.phase;
    const bool fills_vector = starts_vector(i);
    std::vector<Reg> columns;
    for (size_t j = 0; j < n; ++j) columns.push_back(selected_[stores[fills_vector ? i + j : i].args[0]]);
    const std::vector<Reg> rows = transpose(columns);
    for (unsigned lane = 0; lane < plan_.width; ++lane) {
      const Reg row = lane < n ? rows[lane] : extract_part(rows[lane % n], lane / n);
      store(row, pointer(Field::output, lane), first.offset(), fills_vector ? packed_size : first.size());
    }
    i += fills_vector ? n : 1;
  }
}

Reg InstructionSelector::insert_part(Reg /*vector*/, Reg /*part*/, size_t /*index*/) { no_parts(); }
Reg InstructionSelector::extract_part(Reg /*vector*/, size_t /*index*/) { no_parts(); }
Reg InstructionSelector::unzip_parts(Reg /*first*/, Reg /*second*/, bool /*odd*/) { no_parts(); }
Reg InstructionSelector::load_from(Form /*form*/, Reg /*vector*/, size_t /*offset*/, size_t /*size*/) {
  no_parts();
}

Reg InstructionSelector::emit(Instruction instruction, Form result) {
  instruction.result = kernel_.add_value(result);
  origins_.resize(kernel_.values.size());
  origins_[instruction.result] = {phase_, (loop_.*section_of(phase_)).size()};
  emit(instruction);
  return instruction.result;
}

void InstructionSelector::emit(Instruction instruction) {
  instruction.time = time_;
  (loop_.*section_of(phase_)).push_back(instruction);
}

const Instruction* InstructionSelector::definition(Reg value) const {
  if (value >= origins_.size() || origins_[value].phase != phase_ || origins_[value].index == SIZE_MAX)
    return nullptr;
  return &(loop_.*section_of(phase_))[origins_[value].index];
}

Reg InstructionSelector::constant(Form form, const Pattern& pattern) {
  const auto [found, is_new] =
      constants_.try_emplace({form, pattern}, static_cast<Reg>(kernel_.values.size()));
  if (is_new) kernel_.values.push_back({form, true, pattern});
  return found->second;
}

Reg InstructionSelector::constant(Form form, const Words& words) {
  return constant(form, pattern_of(words, word_size()));
}

Reg InstructionSelector::address_of(const std::vector<uint8_t>& table) {
  for (const auto& [address, other] : kernel_.tables) {
    if (other == table) return address;
  }
  kernel_.values.push_back({.form = pointer_form, .is_constant = true, .is_table = true});
  return kernel_.tables.emplace(kernel_.values.size() - 1, table).first->first;
}

Reg InstructionSelector::splat(Form form, uint64_t word) {
  return constant(form, Words{word, word, word, word});
}

}  // namespace hashjit::codegen
