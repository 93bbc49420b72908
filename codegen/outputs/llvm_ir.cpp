// Prints a program as LLVM's IR. A plan's width becomes a vector type, and each instruction is printed once
// for each of the plan's copies.
#include <algorithm>
#include <stdexcept>

#include "codegen/outputs/common.hpp"
#include "codegen/outputs/outputs.hpp"

namespace hashjit::codegen {
namespace {

class LlvmPrinter {
 public:
  LlvmPrinter(const Program& program, const Plan& plan)
      : program_(program),
        plan_(plan),
        word_(fmt::format("i{}", program.word_bits)),
        type_(plan.width == 1 ? word_ : fmt::format("<{} x {}>", plan.width, word_)),
        overload_(plan.width == 1 ? word_ : fmt::format("v{}{}", plan.width, word_)) {}

  std::string module() {
    text_.line("declare {0} @llvm.fshr.{1}({0}, {0}, {0})", type_, overload_);
    text_.line("declare {0} @llvm.bswap.{1}({0})", type_, overload_);
    text_.line("define void @kernel(ptr %lanes, i64 %count) nounwind noredzone {{\nprologue:");
    if (std::ranges::count(program_.nodes, Op::fresh, &Node::op) != 0)
      text_.line("  %fresh = alloca {}", type_);
    lane_pointers();
    phase(Phase::prologue);
    text_.line("  br label %body\nbody:");
    loop();
    text_.line("epilogue:");
    phase(Phase::epilogue);
    text_.line("  ret void\n}}");
    // The entry is a target for indirect calls, where the CPU checks that.
    text_.line("!llvm.module.flags = !{{!0}}\n!0 = !{{i32 8, !\"cf-protection-branch\", i32 1}}");
    return text_.take();
  }

 private:
  template <class... Args>
  std::string temporary(fmt::format_string<Args...> format, Args&&... args) {
    std::string name = fmt::format("%t{}", temporaries_++);
    text_.line("  {} = {}", name, fmt::format(format, std::forward<Args>(args)...));
    return name;
  }

  [[nodiscard]] size_t stride(Field field) const { return program_.region(field).stride(plan_.lanes()); }

  void lane_pointers() {
    for (const Field field : all_fields) {
      if (!touches(program_, field)) continue;
      for (unsigned lane = 0; lane < plan_.lanes(); ++lane) {
        const std::string entry =
            temporary("getelementptr [4 x ptr], ptr %lanes, i64 {}, i64 {}", lane, static_cast<int>(field));
        text_.line("  %{}{} = load ptr, ptr {}", to_string(field), lane, entry);
      }
    }
  }

  void loop() {
    text_.line("  %left = phi i64 [%count, %prologue], [%left.next, %body]");
    for (const Field field : all_fields)
      text_.line("  %{0}.at = phi i64 [0, %prologue], [%{0}.next, %body]", to_string(field));
    for (const Carry& carry : program_.carries) {
      for (unsigned copy = 0; copy < plan_.copies; ++copy) {
        text_.line("  {} = phi {} [{}, %prologue], [{}, %body]", operand(carry.value, copy), type_,
                   operand(program_.nodes[carry.value].args[0], copy), operand(carry.next, copy));
      }
    }
    phase(Phase::body);
    for (const Field field : all_fields)
      text_.line("  %{0}.next = add i64 %{0}.at, {1}", to_string(field), stride(field));
    text_.line("  %left.next = sub i64 %left, 1\n  %done = icmp eq i64 %left.next, 0");
    text_.line("  br i1 %done, label %epilogue, label %body");
  }

  void phase(Phase phase) {
    for (const Value value : in_time_order(program_, phase)) {
      const Node& node = program_.nodes[value];
      if (node.op == Op::constant || node.op == Op::carried || node.op == Op::last) continue;
      for (unsigned copy = 0; copy < plan_.copies; ++copy) {
        if (node.op == Op::store) {
          store(node, copy);
        } else {
          const std::string made = node.op == Op::load ? load(node, copy) : instruction(node, copy);
          text_.line("  {} = {}", operand(value, copy), made);
        }
      }
    }
  }

  [[nodiscard]] std::string literal(uint64_t word) const {
    return plan_.width == 1 ? std::to_string(word) : fmt::format("splat ({} {})", word_, word);
  }

  [[nodiscard]] std::string operand(Value value, unsigned copy) const {
    if (value == no_value) return "";
    if (program_.nodes[value].op == Op::last) {
      for (const Carry& carry : program_.carries) {
        if (carry.value == program_.nodes[value].args[0]) return operand(carry.next, copy);
      }
    }
    const Node& node = program_.nodes[value];
    return node.op == Op::constant ? literal(node.imm[0]) : fmt::format("%v{}.{}", value, copy);
  }

  std::string address(const Node& node, unsigned lane) {
    std::string base = fmt::format("%{}{}", to_string(node.field()), lane);
    if (stride(node.field()) != 0)
      base = temporary("getelementptr i8, ptr {}, i64 %{}.at", base, to_string(node.field()));
    return temporary("getelementptr i8, ptr {}, i64 {}", base, node.offset());
  }

  // Gives the last instruction, for the caller to name.
  std::string load(const Node& node, unsigned copy) {
    std::string last;
    for (unsigned i = 0; i < plan_.width; ++i) {
      std::string word =
          fmt::format("load i{}, ptr {}, align 1", 8 * node.size(), address(node, copy * plan_.width + i));
      if (node.size() == 1) word = fmt::format("zext i8 {} to {}", temporary("{}", word), word_);
      if (plan_.width == 1) return word;
      const std::string vector = i == 0 ? "poison" : temporary("{}", last);
      last =
          fmt::format("insertelement {} {}, {} {}, i32 {}", type_, vector, word_, temporary("{}", word), i);
    }
    return last;
  }

  void store(const Node& node, unsigned copy) {
    for (unsigned i = 0; i < plan_.width; ++i) {
      std::string word = operand(node.args[0], copy);
      if (plan_.width > 1) word = temporary("extractelement {} {}, i32 {}", type_, word, i);
      if (node.size() == 1) word = temporary("trunc {} {} to i8", word_, word);
      text_.line("  store i{} {}, ptr {}, align 1", 8 * node.size(), word,
                 address(node, copy * plan_.width + i));
    }
  }

  std::string instruction(const Node& node, unsigned copy) {
    const std::string x = operand(node.args[0], copy), y = operand(node.args[1], copy);
    const auto binary = [&](std::string_view name, const std::string& second) {
      return fmt::format("{} {} {}, {}", name, type_, x, second);
    };
    constexpr std::array gates = {"and", "or", "xor"};
    switch (node.op) {
      case Op::fresh:  // LLVM would share and hoist anything but a volatile access
        text_.line("  store volatile {} {}, ptr %fresh", type_, x);
        return fmt::format("load volatile {}, ptr %fresh", type_);
      case Op::add: return binary("add", y);
      case Op::sub: return binary("sub", y);
      case Op::shl: return binary("shl", literal(node.imm[0]));
      case Op::shr: return binary("lshr", literal(node.imm[0]));
      case Op::rotr:
        return fmt::format("call {0} @llvm.fshr.{1}({0} {2}, {0} {2}, {0} {3})", type_, overload_, x,
                           literal(node.imm[0]));
      case Op::bswap: return fmt::format("call {0} @llvm.bswap.{1}({0} {2})", type_, overload_, x);
      case Op::logic:
        if (gate_of(node) == Gate::invert) return binary("xor", literal(program_.word_mask()));
        return binary(gates[static_cast<size_t>(gate_of(node))], y);
      default: throw std::logic_error("LLVM's IR has no " + std::string(to_string(node.op)));
    }
  }

  const Program& program_;
  const Plan& plan_;
  std::string word_, type_, overload_;
  Text text_;
  size_t temporaries_ = 0;
};

}  // namespace

std::string emit_llvm(const spec::Spec& spec, const Shape& shape, const Plan& plan, Sharing sharing) {
  const Program program = plain_program(spec, shape, sharing);
  return LlvmPrinter(program, plan).module();
}

}  // namespace hashjit::codegen
