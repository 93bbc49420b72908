// Finds rounds that are the same instructions but for their constants. Each round is tried as the start of a
// loop, with as many iterations as match after all folding. So a first round that absorbs a block, or a last
// one that is cut short, simply fails to match and stays outside.
#include "codegen/machine/steps.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <tuple>
#include <utility>

namespace hashjit::codegen {
namespace {

// Rounds whose schedule is constant reach back no further than this.
constexpr unsigned short_loop = 4;

class RepeatFinder {
 public:
  RepeatFinder(const Loop& loop, const MachineCode& kernel)
      : body_(loop.body), values_(kernel.values), made_at_(values_.size()), last_use_(values_.size()) {
    for (size_t position = 0; position < body_.size(); ++position) {
      if (body_[position].result != no_reg) made_at_[body_[position].result] = position + 1;
      for (const Use& use : body_[position].operands()) last_use_[use.value] = position;
    }
    for (const LoopValue& carried : loop.carried) last_use_[carried.next] = SIZE_MAX;
  }

  // The first position that is so many rounds later.
  [[nodiscard]] size_t after(size_t position, unsigned rounds) const {
    const float time = std::floor(body_[position].time) + static_cast<float>(rounds);
    return std::ranges::lower_bound(body_, time, {}, &Instruction::time) - body_.begin();
  }

  [[nodiscard]] Repeat longest_from(size_t start, unsigned rounds) const {
    Repeat repeat = {.start = start, .length = after(start, rounds) - start};
    while (repeat.start_of(std::max<size_t>(repeat.count + 1, 2)) <= body_.size() && next_matches(repeat) &&
           next_is_closed(repeat))
      ++repeat.count;
    return repeat;
  }

 private:
  // The second iteration is the model, since it shows which operands come from the iteration before.
  [[nodiscard]] bool next_matches(Repeat& repeat) const {
    for (size_t i = 0; i < repeat.length; ++i) {
      const Instruction& in = body_[repeat.end() + i];
      const Instruction& model = body_[repeat.start_of(1) + i];
      if (in.result == no_reg || model.result == no_reg || operation(in) != operation(model)) return false;
      for (size_t use = 0; use < in.arity(); ++use) {
        if (in.uses[use].access != model.uses[use].access ||
            !operand_matches(repeat, in.uses[use].value, model.uses[use].value))
          return false;
      }
    }
    return true;
  }

  using Operation = std::tuple<uint16_t, int64_t, int32_t, uint8_t, size_t, Form>;
  [[nodiscard]] Operation operation(const Instruction& in) const {
    return {in.opcode, in.imm, in.displacement, in.size, in.arity(), values_[in.result].form};
  }

  [[nodiscard]] bool operand_matches(Repeat& repeat, Reg value, Reg model) const {
    if (values_[value].form != values_[model].form) return false;
    if (values_[model].is_constant) return values_[value].is_constant;
    if (made_at_[model] <= repeat.start) return false;
    if (repeat.count > 0 || made_at_[model] > repeat.start_of(1))
      return made_at_[value] + repeat.length == made_at_[model] + repeat.count * repeat.length;
    const auto known = repeat.initials.try_emplace(made_at_[model] - 1 - repeat.start, value).first;
    return made_at_[value] <= repeat.start && known->second == value;
  }

  // A loop overwrites its results, so only those that the last iteration hands on may be read after it.
  [[nodiscard]] bool next_is_closed(const Repeat& repeat) const {
    const auto outlives = [&](size_t position) {
      return last_use_[body_[position].result] >= repeat.start_of(repeat.count + 1);
    };
    for (size_t i = 0; i < repeat.length; ++i) {
      if (outlives(repeat.end() + i) && !repeat.initials.contains(i)) return false;
      if (repeat.count > 0 && outlives(repeat.start_of(repeat.count - 1) + i)) return false;
    }
    return true;
  }

  const Instructions& body_;
  const std::vector<Virtual>& values_;
  std::vector<size_t> made_at_;   // by value: its instruction, counted from 1; 0 if that is outside the body
  std::vector<size_t> last_use_;  // by value
};

}  // namespace

std::vector<Repeat> find_repeats(const Loop& loop, const MachineCode& kernel, unsigned rounds) {
  if (rounds == 0) return {};
  const RepeatFinder finder(loop, kernel);
  std::vector<Repeat> repeats;
  for (size_t start = 0; start < loop.body.size();) {
    Repeat repeat = finder.longest_from(start, std::min(rounds, short_loop));
    if (repeat.count < 2 && rounds > short_loop) repeat = finder.longest_from(start, rounds);
    start = repeat.count > 1 ? repeat.end() : finder.after(start, 1);
    if (repeat.count > 1) repeats.push_back(std::move(repeat));
  }
  return repeats;
}

}  // namespace hashjit::codegen
