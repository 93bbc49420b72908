// The stack machine. Calls keep their frames on the heap, so a program can't exhaust the native stack.
#include "spec/language/evaluator.hpp"

#include <algorithm>
#include <array>

#include "spec/language/sequences.hpp"
#include "spec/text.hpp"

namespace hashjit::spec::language {
namespace {

constexpr int function_index_bits = 20;

constexpr std::array<std::string_view, 16> other_python_builtins = {
    "abs", "all", "any", "divmod", "enumerate", "int", "list",  "map",
    "max", "min", "pow", "print",  "reversed",  "sum", "tuple", "zip"};

}  // namespace

// An instruction or its target accounts for each value on the stack, and none is running twice at once. So
// the stack can't outgrow the code.
Evaluator::Evaluator(std::string_view text, const Code& code, Heap& heap, std::span<const Setting> overrides,
                     std::span<const ArgumentSize> given)
    : text_(text),
      code_(code),
      heap_(heap),
      slots_(code.variables.size()),
      assigned_at_(code.variables.size()),
      stack_(2 * code.instructions.size()),
      running_(code.functions.size()),
      graph_(heap),
      builtins_(heap, graph_, code, slots_, overrides, given),
      rounds_(heap, graph_, slots_) {
  for (Slot slot = 0; slot < builtin_count; ++slot) slots_[slot] = Value::at(Value::Kind::builtin, slot);
}

void Evaluator::run_top_level() { run_function(define_function(0), {}); }

void Evaluator::end_top_level() {
  for (Value& value : slots_) value.expire();
  heap_.freeze();
  graph_.clear();
  graph_.is_of_blocks = true;
}

Value Evaluator::run_function(Value function, std::span<const Value> arguments) {
  return run(enter(function, arguments, nullptr, stack_.data()));
}

// A nested function reads its parent's variables from their slots, which hold the right values only during
// the call that defined it. So a function's value has that call's number, above the function's index.
Value Evaluator::define_function(uint32_t index) const {
  const uint32_t parent = code_.functions[index].parent;
  return Value::at(Value::Kind::function,
                   size_t{parent == 0 ? 0 : running_[parent]} << function_index_bits | index);
}

const FunctionCode& Evaluator::code_of(Value function) const {
  return code_.functions[function.index() % (size_t{1} << function_index_bits)];
}

const Instruction* Evaluator::enter(Value function, std::span<const Value> arguments,
                                    const Instruction* caller, Value* stack_base) {
  if (!function.is(Value::Kind::function))
    refuse("only a function can be called, and this is {}", describe(function));
  const FunctionCode& callee = code_of(function);
  const auto index = static_cast<uint32_t>(&callee - code_.functions.data());
  if (arguments.size() != callee.parameter_count) {
    refuse("{} takes {}, and this call has {}", callee.name, counted(callee.parameter_count, "argument"),
           arguments.size());
  }
  if (running_[index] != 0) refuse("{} is already running, and the language has no recursion", callee.name);
  if (function != define_function(index)) {
    refuse("{} can't be called once the call of {} that defined it has returned", callee.name,
           code_.functions[callee.parent].name);
  }
  if (frames_.size() > max_call_depth) refuse("calls are nested more than {} deep", max_call_depth);
  heap_.spend(callee.end_slot - callee.first_slot);
  for (Slot i = 0; i < callee.end_slot - callee.first_slot; ++i) {
    slots_[callee.first_slot + i] = i < arguments.size() ? arguments[i] : Value();
  }
  running_[index] = ++calls_;
  frames_.push_back({index, caller, stack_base, rounds_.open_loops()});
  return &code_.instructions[callee.entry];
}

Evaluator::Frame Evaluator::leave() {
  const Frame frame = frames_.back();
  while (rounds_.open_loops() > frame.open_loops) {
    rounds_.end_pass();
    rounds_.end_loop();
  }
  running_[frame.function] = 0;
  frames_.pop_back();
  return frame;
}

// There is no state, and so no round, until the mode's function runs.
bool Evaluator::is_rounds(Value sequence) const {
  return sequence.is(Value::Kind::rounds) && graph_.is_of_blocks;
}

void Evaluator::begin_rounds(const Instruction* head) {
  enum class FirstUse : uint8_t { none, read, written };
  std::vector<FirstUse> first_use(slots_.size());
  const std::span<const Instruction> body(head, &code_.instructions[head->operand]);
  heap_.spend(body.size() + slots_.size());
  for (const Instruction& instruction : body) {
    const bool reads = instruction.op == Instruction::Op::load;
    if ((reads || instruction.op == Instruction::Op::store) &&
        first_use[instruction.operand] == FirstUse::none) {
      first_use[instruction.operand] = reads ? FirstUse::read : FirstUse::written;
    }
  }
  std::vector<Slot> candidates;
  for (const Frame& frame : frames_) {
    const FunctionCode& function = code_.functions[frame.function];
    for (Slot slot = function.first_slot; slot < function.end_slot; ++slot) {
      if (first_use[slot] != FirstUse::written) candidates.push_back(slot);
    }
  }
  rounds_.begin_loop(candidates);
}

Value* Evaluator::unpack(Value sequence, size_t count, Value* top) {
  if (!sequence.is_sequence()) refuse("only a list can be unpacked, and this is {}", describe(sequence));
  const std::span<Value> items = heap_.items(sequence);
  if (items.size() != count)
    refuse("{} can't be unpacked into {}", counted(items.size(), "item"), counted(count, "target"));
  return std::reverse_copy(items.begin(), items.end(), top);
}

void Evaluator::refuse_unassigned(Slot slot) const {
  const Variable& variable = code_.variables[slot];
  const std::string_view name = variable.name;
  if (variable.in_comprehension) refuse("'{}' is used before its comprehension gives it a value", name);
  if (variable.function != 0) {
    refuse("'{0}' has no value yet; {1} assigns it, so it is local to {1}", name,
           code_.functions[variable.function].name);
  }
  const auto assigns_it = [&](const Instruction& i) {
    return i.op == Instruction::Op::store && i.operand == slot;
  };
  if (std::ranges::any_of(code_.instructions, assigns_it)) refuse("'{}' has no value yet", name);
  if (std::ranges::find(other_python_builtins, name) != other_python_builtins.end()) {
    refuse("Python's '{}' is not part of the language", name);
  }
  std::vector<std::string_view> choices;
  // From the end, so that a local name wins a tie with a built-in one.
  for (size_t other = slots_.size(); other-- > 0;) {
    const Variable& choice = code_.variables[other];
    const bool in_reach = choice.function == 0 || running_[choice.function] != 0;
    if (slots_[other].is(Value::Kind::unassigned) || !in_reach || choice.name == name) continue;
    if (lower_case(choice.name) == lower_case(name))
      refuse("'{}' is not defined; did you mean '{}'?", name, choice.name);
    choices.push_back(choice.name);
  }
  // Any one letter is as near to another as to the rest.
  refuse("'{}' is not defined{}", name, name.size() > 1 ? did_you_mean(name, choices) : "");
}

// Gives a refusal the place of the instruction that raised it, and of the call that led there.
Value Evaluator::run(const Instruction* start) {
  const Instruction* at = start;
  try {
    return run_instructions(at);
  } catch (Refusal& refusal) {
    refusal.offset = at->offset;
    if (const Frame& frame = frames_.back(); frame.caller != nullptr) {
      refusal.cause += fmt::format(" (in {}, called from line {})", code_.functions[frame.function].name,
                                   line_number(text_, frame.caller->offset));
    }
    throw;
  }
}

// Keeps `at` on the instruction that is running. `top` is just above the stack's last value.
Value Evaluator::run_instructions(const Instruction*& at) {
  using Op = Instruction::Op;
  const Instruction* const instructions = code_.instructions.data();
  Value* top = stack_.data();
  for (const Instruction* next = at;;) {
    const Instruction& now = *(at = next++);
    const uint32_t n = now.operand;
    heap_.spend(1);
    switch (now.op) {
      case Op::literal: *top++ = code_.literals[n]; break;
      case Op::load:
        if (slots_[n].is(Value::Kind::unassigned)) refuse_unassigned(n);
        *top++ = slots_[n];
        break;
      case Op::store:
        slots_[n] = *--top;
        assigned_at_[n] = now.offset;
        break;
      case Op::unassign: slots_[n] = Value(); break;
      case Op::copy: top = std::copy(top - n, top, top); break;
      case Op::drop: --top; break;
      case Op::reverse: std::reverse(top - n, top); break;

      case Op::operate:
      case Op::update:
        --top;
        top[-1] = apply_operator(heap_, graph_, now.binary, top[-1], top[0], now.op == Op::update);
        break;
      case Op::sign: top[-1] = apply_sign(heap_, graph_, static_cast<char>(n), top[-1]); break;
      case Op::logical_not: top[-1] = Value::small(is_true(heap_, Test::logical_not, top[-1]) ? 0 : 1); break;
      case Op::compare_link: {
        --top;
        const bool holds =
            apply_operator(heap_, graph_, now.binary, top[-1], top[0], false) != Value::small(0);
        top[-1] = holds ? top[0] : Value::small(0);
        if (!holds) next = instructions + n;
        break;
      }
      case Op::short_circuit:
        if (is_true(heap_, now.test, top[-1]) == (now.test == Test::logical_or)) {
          next = instructions + n;
        } else {
          --top;
        }
        break;
      case Op::jump: next = instructions + n; break;
      case Op::jump_unless:
        if (!is_true(heap_, now.test, *--top)) next = instructions + n;
        break;

      case Op::make_list:
      case Op::make_tuple:
        top -= n;
        *top =
            make_sequence(heap_, now.op == Op::make_list ? Value::Kind::list : Value::Kind::tuple, {top, n});
        ++top;
        break;
      case Op::unpack: top = unpack(top[-1], n, top - 1); break;
      case Op::get_item:
        --top;
        top[-1] = item_at(heap_, top[-1], top[0]);
        break;
      case Op::set_item:
        top -= 3;
        heap_.check_changeable(top[1]);
        item_at(heap_, top[1], top[2]) = top[0];
        break;
      case Op::get_slice:
        top -= 3;
        top[-1] = get_slice(heap_, top[-1], {top[0], top[1], top[2]});
        break;
      case Op::set_slice:
        top -= 5;
        set_slice(heap_, top[1], {top[2], top[3], top[4]}, top[0]);
        break;
      case Op::append:
        --top;
        append_item(heap_, top[-1], top[0]);
        top[-1] = Value(Value::Kind::none);
        break;
      case Op::collect:
        --top;
        append_item(heap_, *(top - 2 * size_t{n} - 1), top[0]);
        break;

      case Op::begin_loop:
        if (!top[-1].is_sequence())
          refuse("a loop goes over a list or a range, and this is {}", describe(top[-1]));
        if (is_rounds(top[-1])) begin_rounds(next);
        *top++ = Value::small(0);
        break;
      case Op::next_item: {
        // The length is read at each pass, since the body may change the list.
        const Value sequence = top[-2];
        const size_t position = top[-1].index();
        if (position > 0 && is_rounds(sequence)) rounds_.end_pass();
        if (position < heap_.items(sequence).size()) {
          top[-1] = Value::at(Value::Kind::small_integer, position + 1);
          *top++ = heap_.items(sequence)[position];
        } else {
          if (is_rounds(sequence)) rounds_.end_loop();
          top -= 2;
          next = instructions + n;
        }
        break;
      }

      case Op::define: *top++ = define_function(n); break;
      case Op::call:
        top -= n;
        if (top[-1].is(Value::Kind::builtin)) {
          top[-1] = builtins_.call(static_cast<Global>(top[-1].index()), {top, n}, now.offset);
        } else {
          next = enter(top[-1], {top, n}, &now, top - 1);
          --top;
        }
        break;
      case Op::call_by_keywords:
        top -= 2 * size_t{n};
        top[-1] = builtins_.call_by_keywords(top[-1], {top, 2 * size_t{n}});
        break;
      case Op::leave: {
        const Value result = top[-1];
        const Frame frame = leave();
        if (frame.caller == nullptr) {
          returned_at_ = now.offset;
          return result;
        }
        top = frame.stack_base;
        *top++ = result;
        next = frame.caller + 1;
        break;
      }
    }
  }
}

}  // namespace hashjit::spec::language
