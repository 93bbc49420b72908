// The compiler's driver. `obstacle` refuses a plan that doesn't fit, so no later step has to.
//
// The passes of `ir_passes` write one lane's work as IR and improve it. Then instructions are selected, the
// plan's copies are interleaved, rolled and reordered (or merged as a relay), registers are allocated, and
// the bytes are encoded. No step asks about the host, so a request gives the same bytes on every machine.
#include "codegen/compile.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "codegen/analysis/compression.hpp"
#include "codegen/ir/verify.hpp"
#include "codegen/lower/unit.hpp"
#include "codegen/machine/architecture.hpp"
#include "codegen/machine/steps.hpp"
#include "codegen/passes/passes.hpp"
#include "spec/text.hpp"

namespace hashjit::codegen {
namespace {

std::string missing(const Target& target, Feature feature) {
  return target.has(feature) ? ""
                             : fmt::format("the plan needs {}, which the target lacks", to_string(feature));
}

std::string vector_obstacle(const Target& target, size_t bytes) {
  if (target.arch == Arch::aarch64 && bytes == 16) return missing(target, Feature::neon);
  if (target.arch == Arch::x86_64 && bytes == 16) return missing(target, Feature::sse);
  if (target.arch == Arch::x86_64 && bytes == 32) return missing(target, Feature::avx2);
  if (target.arch == Arch::x86_64 && bytes == 64) return missing(target, Feature::avx512);
  return fmt::format("{} has no vector of {} bytes", to_string(target.arch), bytes);
}

std::string relay_obstacle(const spec::Spec& spec, const Shape& shape, const Plan& plan,
                           const Target& target) {
  const auto compression = compression_of(spec);
  const HardwareUnit* unit = find_unit(*compression, target.arch);
  if (unit == nullptr || unit->pair_step == nullptr)
    return "a word schedule feeds only SHA-NI's SHA-256 rounds; others need a packed or a hardware schedule";
  if (!compression->sha || !compression->sha->feeds_forward)
    return "a word schedule feeds the SHA instructions only where the hash adds the state to their result";
  if (shape.kind == Shape::Kind::messages)
    return "a word schedule feeds the SHA instructions only whole blocks";
  if (plan.width < 5 || plan.width > 8) return "a word schedule feeds the SHA instructions 5 to 8 lanes wide";
  if (plan.copies != relay_copies(shape))
    return fmt::format("with a word schedule, the SHA instructions take {} streams of this shape",
                       relay_copies(shape));
  if (plan.stagger || plan.lag != 0 || plan.window != 0)
    return "a word schedule for the SHA instructions sets its own order, with no stagger, lag or window";
  if (plan.loop != 0) return "a word schedule for the SHA instructions has no loop of rounds";
  const std::string why = missing(target, unit->feature);
  return why.empty() ? missing(target, Feature::avx512) : why;
}

std::string unit_obstacle(const spec::Spec& spec, const Plan& plan, const Target& target) {
  if (plan.rounds_unit() == Unit::vector) {
    if (plan.width != 1) return "vector rounds serve one lane in each copy";
    if (std::string why = missing(target, Feature::avx512); !why.empty()) return why;
  }
  if (plan.schedule_unit() == Unit::word) {
    return plan.width == 1 ? "" : vector_obstacle(target, plan.width * spec.word_size());
  }
  if (plan.width != 1) return "a packed or hardware schedule serves one lane in each copy";
  const auto compression = compression_of(spec);
  if (plan.rounds_unit() != Unit::hardware && !compression->has_schedule)
    return "this hash has no message schedule";
  if (std::string why = vector_obstacle(target, packed_size); !why.empty()) return why;
  if (plan.rounds_unit() != Unit::hardware) return "";

  const HardwareUnit* unit = find_unit(*compression, target.arch);
  if (unit == nullptr) return "no SHA instructions compute this spec's rounds";
  if (plan.schedule_unit() == Unit::hardware && !compression->has_standard_schedule())
    return "no SHA instructions compute this spec's schedule";
  return missing(target, unit->feature);
}

size_t count_stack_references(const std::vector<Placed>& section) {
  const auto on_stack = [](const Location& place) { return place.kind == Location::Kind::stack; };
  return std::ranges::count_if(section, [&](const Placed& placed) {
    return on_stack(placed.result) || std::ranges::any_of(placed.uses, on_stack);
  });
}

// Everything that a pass may read.
struct PassInputs : PassContext {
  const spec::Spec& spec;
  const Shape& shape;
  const Target& target;
  Sharing sharing;
};

struct IrPass {
  std::string_view name;
  Promises needs;
  Promises gives;  // all that holds afterwards, with what the pass only preserves
  void (*run)(Program& program, const PassInputs& in);
};

// passes/passes.hpp says what each pass does, and why it needs what it needs.
constexpr auto ir_passes = std::to_array<IrPass>({
    {.name = "lower",
     .needs = 0,
     .gives = promise::hoisted,
     .run = [](Program& program,
               const PassInputs& in) { program = lower(in.spec, in.shape, in.plan, in.target, in.sharing); }},
    {.name = "expand",
     .needs = promise::hoisted,
     .gives = promise::hoisted | promise::target_ops,
     .run = [](Program& program, const PassInputs& in) { program = expand(program, in.word, in.packed); }},
    {.name = "balance",
     .needs = promise::hoisted | promise::target_ops,
     .gives = promise::hoisted | promise::target_ops,
     .run =
         [](Program& program, const PassInputs& in) {
           if (in.plan.balance && std::ranges::any_of(program.nodes, &Node::is_sum))
             program = balance(program, in.word, in.plan);
         }},
    {.name = "sink",
     .needs = promise::hoisted | promise::target_ops,
     .gives = promise::target_ops | promise::small_prologue,
     .run = [](Program& program, const PassInputs& in) { program = sink(std::move(program), in.plan); }},
});
static_assert(std::ranges::adjacent_find(ir_passes,
                                         [](const IrPass& before, const IrPass& after) {
                                           return (after.needs & ~before.gives) != 0;
                                         }) == ir_passes.end(),
              "a pass needs what the one before it doesn't give");

// Two xors can avoid the pipe that the SHA instructions need, and logic of three inputs can't. But a relay of
// one block in part-empty vectors has so much vector work that fewer instructions gain more.
bool sha_pipe_is_the_limit(const spec::Spec& spec, const Shape& shape, const Plan& plan) {
  return plan.is_relay() && (std::has_single_bit(plan.width) || block_count(spec, shape) > 1);
}

// Runs the passes up to the one named `last`.
Program run_ir_passes(const spec::Spec& spec, const Shape& shape, const Plan& plan, const Target& target,
                      Sharing sharing, std::string_view last = ir_passes.back().name) {
  PassInputs in = {{plan, abilities_of(target, plan.words_in_vectors()), abilities_of(target, true)},
                   spec,
                   shape,
                   target,
                   sharing};
  in.word.any_logic &= !sha_pipe_is_the_limit(spec, shape, plan);
  in.word.splits = plan.split;
  Program program;
  for (const IrPass& pass : ir_passes) {
    pass.run(program, in);
    if (verifies_passes()) verify(program, pass.name, pass.gives, in);
    if (pass.name == last) break;
  }
  return program;
}

// SHA-NI reaches only the first sixteen registers, so its kernels do without AVX-512, unless they are relays.
Target usable_part(Target target, const Plan& plan) {
  if (plan.rounds_unit() == Unit::hardware && !plan.is_relay()) target.features.remove(Feature::avx512);
  return target;
}

const Architecture& architecture_of(const Target& target) {
  return target.arch == Arch::x86_64 ? x86_architecture : a64_architecture;
}

MachineCode empty_kernel(const Program& program, const Plan& plan, const Target& target) {
  return {.issue_width = model_of(target).issue_width,
          .timings = timings_of(target, plan.vector_bytes(program.word_size()))};
}

// The registers and a better order never save so much of a frame.
constexpr size_t hopeless_size = max_frame_size + max_frame_size / 8;

// Where the frame is hopeless, the result has only its rough size.
Code to_machine_code(const Program& program, const Plan& plan, const Target& target, Extras extras) {
  const Architecture& architecture = architecture_of(target);
  RegisterFile registers = architecture.registers(plan, target);
  for (std::vector<uint8_t>& bank : registers.order) {
    if (plan.registers != 0 && plan.registers < bank.size()) bank.resize(plan.registers);
  }
  MachineCode kernel = empty_kernel(program, plan, target);
  const std::unique_ptr<InstructionSelector> selector =
      architecture.selector(kernel, program, plan, target, extras);
  if (plan.is_relay()) {
    relay(kernel, *selector, plan);
  } else {
    interleave(kernel, *selector, plan);
    if (const size_t alive = most_bytes_alive(kernel); alive > hopeless_size) return {.frame_size = alive};
    roll_and_reorder(kernel, *selector, plan);
    add_count_down(kernel, *selector);
  }
  const Allocation allocation = allocate(kernel, registers);

  Code code = architecture.encode(kernel, allocation, target, extras);
  code.loop_stack_references = count_stack_references(allocation.body);
  return code;
}

}  // namespace

unsigned relay_copies(const Shape& shape) { return std::max<unsigned>(shape.messages.size(), 1) + 1; }

std::string obstacle(const spec::Spec& spec, const Shape& shape, const Plan& plan, const Target& target) {
  if (needs_tree(spec, shape))
    return "a kernel unrolls one chunk of a tree: at most 1,024 bytes, and a digest of 256 bits";
  if (plan.copies < 1 || plan.copies > max_copies)
    return fmt::format("a plan has 1 to {} streams", max_copies);
  if (plan.registers != 0 && plan.registers < min_registers) {
    return fmt::format("a plan needs at least {} registers", min_registers);
  }
  if (std::max({plan.lag, plan.lead, plan.window, plan.slack}) > max_plan_distance) {
    return fmt::format("a plan's lag, lead, window and slack are at most {}", max_plan_distance);
  }
  if (plan.loop > max_plan_distance)
    return fmt::format("a plan's loop has at most {} rounds", max_plan_distance);
  const size_t copies = plan.is_relay() ? plan.lanes() / 2 : plan.copies;
  const size_t rounds = size_t{spec.rounds} * block_count(spec, shape) * copies;
  if (rounds > max_unrolled_rounds) {
    return fmt::format("the kernel would unroll {} rounds, and the limit is {}", rounds, max_unrolled_rounds);
  }
  const size_t operations = compression_of(spec)->graph.nodes.size() * block_count(spec, shape) * copies;
  if (operations > max_unrolled_operations) {
    return fmt::format("the kernel would unroll {} operations, and the limit is {}", operations,
                       max_unrolled_operations);
  }
  return plan.is_relay() ? relay_obstacle(spec, shape, plan, target) : unit_obstacle(spec, plan, target);
}

Code compile(const spec::Spec& spec, const Shape& shape, const Plan& plan, const Target& target,
             Extras extras) {
  if (const std::string why = obstacle(spec, shape, plan, target); !why.empty()) throw Unsupported(why);
  const Target usable = usable_part(target, plan);
  return within_max_frame([&](Sharing sharing) {
    Plan fitting = plan;
    if (sharing == Sharing::none) fitting.loop = 0;  // Each loop of rounds has stack slots of its own.
    return to_machine_code(run_ir_passes(spec, shape, fitting, usable, sharing), fitting, usable, extras);
  });
}

Profile profile(const spec::Spec& spec, const Shape& shape, const Plan& plan, const Target& target) {
  const Target usable = usable_part(target, plan);
  const Program program = run_ir_passes(spec, shape, plan, usable, Sharing::schedules);
  MachineCode kernel = empty_kernel(program, plan, usable);
  Loop loop = architecture_of(usable).selector(kernel, program, plan, usable, {})->select_copy(0);
  remove_unused(loop, kernel.values.size());
  // Most calls for messages have one or two iterations, so the code around the loop counts as much.
  if (shape.kind == Shape::Kind::messages) {
    loop.body.insert(loop.body.begin(), loop.prologue.begin(), loop.prologue.end());
    loop.body.insert(loop.body.end(), loop.epilogue.begin(), loop.epilogue.end());
  }
  sort_by_time(loop.body, kernel.values.size());
  return {loop, kernel, architecture_of(usable).registers(plan, usable), plan, usable};
}

std::string emit_ir(const spec::Spec& spec, const Shape& shape, const Plan& plan, const Target& target,
                    std::optional<std::string_view> after) {
  std::vector<std::string_view> names;
  for (const IrPass& pass : ir_passes) names.push_back(pass.name);
  const std::string_view last = after.value_or(names.back());
  if (std::ranges::count(names, last) == 0)
    throw std::invalid_argument(
        fmt::format("unknown pass {}; there are {}", spec::quote(last), fmt::join(names, ", ")));
  const Sharing sharing = compile(spec, shape, plan, target).sharing;
  return fmt::format("; after    {}\n{}", last,
                     to_string(run_ir_passes(spec, shape, plan, usable_part(target, plan), sharing, last)));
}

Code within_max_frame(const std::function<Code(Sharing)>& compiler) {
  Code code = compiler(Sharing::schedules);
  if (code.frame_size > max_frame_size) {
    code = compiler(Sharing::none);
    code.sharing = Sharing::none;
  }
  if (code.frame_size <= max_frame_size) return code;
  throw FrameTooLarge(fmt::format("the kernel would take {} bytes of stack, and the limit is {}",
                                  code.frame_size, max_frame_size));
}

}  // namespace hashjit::codegen
