// A loop's body is the first iteration of a repeat. A constant that differs between the iterations is read
// from a table, which has a row for each. The count and the table's address are constants too, so no data can
// decide a branch or an address.
#include "codegen/machine/steps.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

namespace hashjit::codegen {
namespace {

class Roller {
 public:
  Roller(MachineCode& kernel, InstructionSelector& selector, const Repeat& repeat)
      : kernel_(kernel),
        selector_(selector),
        repeat_(repeat),
        row_(kernel.add_value(pointer_form)),
        rows_(repeat.count) {}

  Loop run(const Plan& plan) {
    // A carried value takes the name of the last iteration's result, which the rest of the body reads.
    for (const auto& [i, initial] : repeat_.initials) {
      loop_.carried.push_back({at(repeat_.count - 1, i).result, initial, at(0, i).result});
      carried_.emplace(at(0, i).result, loop_.carried.back().value);
    }
    for (size_t i = 0; i < repeat_.length; ++i) {
      Instruction in = at(0, i);
      for (size_t use = 0; use < in.arity(); ++use) redirect(in, i, use);
      loop_.body.push_back(in);
    }
    reorder(loop_.body, kernel_, plan);
    if (!rows_[0].empty()) step_through_table();
    count_down();
    return std::move(loop_);
  }

 private:
  [[nodiscard]] const Instruction& at(size_t iteration, size_t i) const {
    return kernel_.loop.body[repeat_.start_of(iteration) + i];
  }

  // Points an operand of the i-th instruction at the carried value or the table's entry that stands for it.
  void redirect(Instruction& in, size_t i, size_t use) {
    if (const auto found = carried_.find(at(1, i).uses[use].value); found != carried_.end()) {
      in.uses[use].value = found->second;
    } else if (kernel_.values[in.uses[use].value].is_constant) {
      std::vector<Pattern> column;
      for (size_t iteration = 0; iteration < repeat_.count; ++iteration)
        column.push_back(kernel_.values[at(iteration, i).uses[use].value].pattern);
      if (std::ranges::count(column, column[0]) != std::ssize(column))
        read_from_table(in, in.uses[use], column);
    }
  }

  void read_from_table(Instruction& in, Use& use, std::span<const Pattern> column) {
    const Form form = kernel_.values[use.value].form;
    const size_t element = use.access == Access::any ? selector_.broadcast_size(in) : 0;
    const auto repeats = [&](const Pattern& bytes) {
      return std::equal(bytes.begin() + element, bytes.end(), bytes.begin());
    };
    const size_t size = element != 0 && std::ranges::all_of(column, repeats) ? element : form.size;
    if (use.access == Access::any && size != packed_size) {  // SSE would need such an entry aligned.
      use = {row_, Access::address};
      in.displacement = static_cast<int32_t>(rows_[0].size());
      in.size = size;
      in.commutes = false;
    } else {
      loop_.body.push_back(selector_.table_entry(form, row_, rows_[0].size()));
      use.value = loop_.body.back().result;
    }
    for (size_t iteration = 0; iteration < repeat_.count; ++iteration) {
      for (size_t byte = 0; byte < size; ++byte)
        rows_[iteration].push_back(column[iteration][byte % packed_size]);
    }
  }

  void step_through_table() {
    const Reg address = add_constant(0);
    kernel_.values[address].is_table = true;
    std::vector<uint8_t>& table = kernel_.tables[address];
    for (const std::vector<uint8_t>& row : rows_) table.insert(table.end(), row.begin(), row.end());
    for (const Instruction& in : selector_.next_row(row_, rows_[0].size())) loop_.body.push_back(in);
    loop_.carried.push_back({row_, address, loop_.body.back().result});
  }

  void count_down() {
    const LoopValue count = {kernel_.add_value(pointer_form), add_constant(repeat_.count),
                             kernel_.add_value(pointer_form)};
    loop_.body.push_back(selector_.count_down(count.next, count.value));
    loop_.carried.push_back(count);
  }

  Reg add_constant(uint64_t number) {
    const Reg value = kernel_.add_value(pointer_form);
    kernel_.values[value].is_constant = true;
    for (size_t byte = 0; byte < sizeof number; ++byte)
      kernel_.values[value].pattern[byte] = static_cast<uint8_t>(number >> (8 * byte));
    return value;
  }

  MachineCode& kernel_;
  InstructionSelector& selector_;
  const Repeat& repeat_;
  Loop loop_;
  std::map<Reg, Reg> carried_;  // by the first iteration's result
  Reg row_;                     // points at this iteration's row
  std::vector<std::vector<uint8_t>> rows_;
};

}  // namespace

void roll_and_reorder(MachineCode& kernel, InstructionSelector& selector, const Plan& plan) {
  Instructions kept;
  const auto keep = [&](size_t begin, size_t end) {
    const auto unrolled = kernel.loop.body.begin();
    Instructions run(unrolled + static_cast<ptrdiff_t>(begin), unrolled + static_cast<ptrdiff_t>(end));
    reorder(run, kernel, plan);
    kept.insert(kept.end(), run.begin(), run.end());
  };
  size_t done = 0;
  for (const Repeat& repeat : find_repeats(kernel.loop, kernel, plan.loop)) {
    keep(done, repeat.start);
    kernel.inner_loops.push_back({kept.size(), Roller(kernel, selector, repeat).run(plan)});
    done = repeat.end();
  }
  keep(done, kernel.loop.body.size());
  kernel.loop.body = std::move(kept);
}

}  // namespace hashjit::codegen
