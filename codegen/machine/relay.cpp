// A relay is a software pipeline whose loop holds one copy's instructions once, however many copies it
// has.
//
// A *task* is one iteration of one copy. The copies take turns: with n of them, task t belongs to copy
// t mod n, and follows on from task t - n. A task lasts several passes of the loop, and each pass starts a
// new one. So an instruction whose time is s plus a fraction works for the task that started s passes ago,
// and the fraction is its place in the loop.
//
// The prologue runs the passes in which the oldest tasks don't exist yet, and the epilogue those in which the
// newest no longer do. A value that passes the loop's edge in a register becomes a carried value. That
// includes the pointers to each copy's buffer and lanes, which is how the copies trade places.

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>
#include <unordered_map>
#include <unordered_set>

#include "codegen/machine/steps.hpp"

namespace hashjit::codegen {
namespace {

int pass_of(const Instruction& in) { return static_cast<int>(in.time); }

// The register that holds a value of the copy's loop, for each task.
class TaskNames {
 public:
  Reg& operator()(Reg value, int task) {
    return names_.try_emplace(uint64_t{value} << 32 | static_cast<uint32_t>(task), no_reg).first->second;
  }

 private:
  std::unordered_map<uint64_t, Reg> names_;
};

class RelayPipeline {
 public:
  RelayPipeline(MachineCode& kernel, Loop one_copy, unsigned copies)
      : kernel_(kernel), one_copy_(std::move(one_copy)), copies_(static_cast<int>(copies)) {
    for (const Instruction& in : one_copy_.body) {
      filling_passes_ = std::max(filling_passes_, pass_of(in));
      changing_.insert(in.result);
    }
    if (filling_passes_ > copies_) throw std::logic_error("a relay has too few copies for its legs");
    for (const LoopValue& carried : one_copy_.carried) {
      carried_[carried.value] = carried;
      changing_.insert({carried.value, carried.next});
    }
    // Where places tie, the older task goes first, since the newer may need its result.
    std::ranges::stable_sort(one_copy_.body, {}, [](const Instruction& in) {
      return std::pair(in.time - std::floor(in.time), -pass_of(in));
    });
  }

  // Says what a value that the copy's loop takes for granted is, for one copy.
  void define(Reg value, int copy, Reg name) { early_(value, copy) = name; }

  // `count_down` ends each pass, for the task that the pass started.
  void expand(const Instruction& count_down) {
    Loop& loop = kernel_.loop;
    const auto early = [&](Reg value, int task) { return in_prologue(value, task); };
    const auto steady = [&](Reg value, int task) { return find(steady_, value, task); };
    const auto late = [&](Reg value, int task) { return find(late_, value, task); };

    for (int copy = 0; copy < copies_; ++copy) {
      for (const Instruction& in : one_copy_.prologue) emit(in, copy, loop.prologue, early_, early);
    }
    for (int pass = 0; pass < filling_passes_; ++pass) {
      for (const Instruction& in : one_copy_.body) {
        if (pass_of(in) <= pass) emit(in, pass - pass_of(in), loop.prologue, early_, early);
      }
      emit(count_down, pass, loop.prologue, early_, early);
    }
    kernel_.may_skip_body = filling_passes_ == copies_;

    // From here on, task 0 is the one that the pass starts. In the epilogue it is the first that never is.
    for (const Instruction& in : one_copy_.body) emit(in, -pass_of(in), loop.body, steady_, steady);
    emit(count_down, 0, loop.body, steady_, steady);
    for (int pass = 0; pass < filling_passes_; ++pass) {
      for (const Instruction& in : one_copy_.body) {
        if (pass_of(in) > pass) emit(in, pass - pass_of(in), loop.epilogue, late_, late);
      }
    }
    for (int copy = 0; copy < copies_; ++copy) {
      for (const Instruction& in : one_copy_.epilogue) emit(in, copy, loop.epilogue, late_, late);
    }

    // What a task has at the end of a pass, the task before it has at the start of the next.
    for (size_t i = 0; i < crossings_.size(); ++i) {
      const Reg next = find(steady_, crossings_[i].first, crossings_[i].second + 1);
      loop.carried[i].next = next;
    }
  }

 private:
  void emit(Instruction in, int task, Instructions& to, TaskNames& names, const auto& name_of) {
    for (Use& use : std::span(in.uses).first(in.arity())) use.value = name_of(use.value, task);
    if (in.result != no_reg) in.result = names(in.result, task) = kernel_.add_like(in.result);
    to.push_back(in);
  }

  [[nodiscard]] bool is_invariant(Reg value) const { return !changing_.contains(value); }
  [[nodiscard]] int copy_of(int task) const { return (task % copies_ + copies_) % copies_; }

  Reg in_prologue(Reg value, int task) {
    if (kernel_.values[value].is_constant) return value;
    if (const auto carried = carried_.find(value); carried != carried_.end()) {
      return task < copies_ ? in_prologue(carried->second.initial, task)
                            : in_prologue(carried->second.next, task - copies_);
    }
    const Reg name = early_(value, is_invariant(value) ? copy_of(task) : task);
    if (name == no_reg) throw std::logic_error("a relay uses a value before it is made");
    return name;
  }

  // The value as this section has made it, or else as the pass before left it.
  Reg find(TaskNames& made, Reg value, int task) {
    if (kernel_.values[value].is_constant) return value;
    const auto carried = carried_.find(value);
    const Reg name =
        carried != carried_.end() ? made(carried->second.next, task - copies_) : made(value, task);
    if (name != no_reg) return name;

    if (is_invariant(value)) task = copy_of(task);
    Reg& crossing = at_edge_(value, task);
    if (crossing != no_reg) return crossing;
    crossing = kernel_.add_like(value);
    crossings_.emplace_back(value, task);
    kernel_.loop.carried.push_back({crossing, in_prologue(value, task + filling_passes_), no_reg});
    return crossing;
  }

  MachineCode& kernel_;
  Loop one_copy_;
  int copies_;
  int filling_passes_ = 0;
  std::unordered_set<Reg> changing_;  // from task to task of one copy
  std::map<Reg, LoopValue> carried_;
  TaskNames early_, steady_, late_, at_edge_;
  std::vector<std::pair<Reg, int>> crossings_;  // the value and the task of each of the loop's carried values
};

}  // namespace

void relay(MachineCode& kernel, InstructionSelector& selector, const Plan& plan) {
  const FrameInstructions& frame = *selector.frame_instructions();
  Loop one_copy = selector.select_copy(0);
  remove_unused(one_copy, kernel.values.size());
  time_relay(one_copy, kernel);
  const Reg buffer = kernel.add_value(pointer_form);
  const size_t buffer_size = use_buffer(one_copy, kernel, frame, buffer, plan.copies);
  kernel.own_frame_size = buffer_size * plan.copies;

  // Each copy counts its own iterations, since the count of all tasks might not fit a register.
  const LoopValue count = {kernel.add_value(pointer_form), MachineCode::count,
                           kernel.add_value(pointer_form)};
  one_copy.carried.push_back(count);
  RelayPipeline pipeline(kernel, std::move(one_copy), plan.copies);
  for (unsigned i = 0; i < plan.copies; ++i) {
    const auto define = [&](Reg value, const Instruction& in) {
      kernel.loop.prologue.push_back(in);
      pipeline.define(value, static_cast<int>(i), in.result);
    };
    const auto fresh = [&] { return kernel.add_value(pointer_form); };
    define(buffer, selector.frame_address(fresh(), i * buffer_size));
    define(MachineCode::lanes, frame.plus(fresh(), MachineCode::lanes, size_t{i} * plan.width * lane_size));
    // Only the last copy's count may reach zero.
    define(MachineCode::count, frame.plus(fresh(), MachineCode::count, i + 1 < plan.copies ? 1 : 0));
  }
  pipeline.expand(selector.count_down(count.next, count.value));
}

}  // namespace hashjit::codegen
