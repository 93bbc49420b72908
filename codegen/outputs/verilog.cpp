// The `blocks` program as a pipeline. A stage is its wires, round by round, and then one block of registers
// that hands on whatever later stages need.
#include <algorithm>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "codegen/outputs/common.hpp"
#include "codegen/outputs/listing.hpp"
#include "codegen/outputs/outputs.hpp"
#include "codegen/outputs/pipeline.hpp"
#include "codegen/passes/passes.hpp"

namespace hashjit::codegen {
namespace {

// A truth table as an xor of products. Its coefficients are the table's Moebius transform.
std::string logic_formula(uint64_t table) {
  constexpr std::string_view inputs = "xyz";
  table ^= (table & ~uint64_t{input_x}) << 4;
  table ^= (table & ~uint64_t{input_y}) << 2;
  table ^= (table & ~uint64_t{input_z}) << 1;
  std::string formula;
  for (unsigned row = 7; row > 0; --row) {
    if ((table >> row & 1) == 0) continue;
    std::string product;
    for (size_t i = 0; i < inputs.size(); ++i) {
      if ((row & 4U >> i) != 0) product += fmt::format("{}{}", product.empty() ? "" : " & ", inputs[i]);
    }
    formula += (formula.empty() ? "" : " ^ ") + ((row & (row - 1)) != 0 ? "(" + product + ")" : product);
  }
  return (table & 1) != 0 ? "~(" + formula + ")" : formula;
}

class VerilogPrinter {
 public:
  VerilogPrinter(const spec::Spec& spec, const Pipeline& pipeline, unsigned stages)
      : pipeline_(pipeline),
        nodes_(pipeline.program.nodes),
        listing_(spec, Shape::blocks(), pipeline.program, pipeline.stage),
        order_(in_time_order(pipeline.program, Phase::body)),
        stages_(stages),
        bits_(spec.word_bits) {
    std::ranges::stable_partition(order_, [&](Value value) { return nodes_[value].op == Op::load; });
  }

  // The stages are written first, since they decide which functions there are.
  std::string body() {
    for (unsigned stage = 0; stage < stages_; ++stage) {
      text_.line("\n  // ======== Stage {} ========", stage);
      wires(stage);
      registers(stage);
    }
    std::string functions;
    for (const auto& [name, definition] : functions_) functions += definition;
    return functions + text_.take();
  }

 private:
  void wires(unsigned stage) {
    std::string heading;
    for (const Value value : order_) {
      if (pipeline_.stage[value] != stage || listing_.name(value).empty()) continue;
      const std::string next =
          nodes_[value].op == Op::load ? "The inputs, as words" : listing_.heading(value);
      if (next != heading) text_.line("\n  // {}", next);
      heading = next;
      text_.statement(2, fmt::format("wire [{}:0] {} = {};", bits_ - 1, listing_.name(value),
                                     formula(nodes_[value], stage).text));
    }
  }

  void registers(unsigned stage) {
    const bool is_last = stage + 1 == stages_;
    const std::string valid = is_last ? "out_valid" : fmt::format("valid_s{}", stage + 1);
    std::vector<std::string> assignments = {fmt::format(
        "{} <= rst ? 1'b0 : {};", valid, stage == 0 ? "in_valid" : fmt::format("valid_s{}", stage))};
    std::vector<std::string> declared;
    for (const Value value : order_) {
      const Node& node = nodes_[value];
      if (node.op == Op::store && is_last) {
        assignments.push_back(fmt::format("{} <= {};", port_bits(node),
                                          in_port_order(node, operand(node.args[0], stage)).text));
      } else if (node.op != Op::constant && pipeline_.stage[value] <= stage &&
                 stage < pipeline_.last_read[value]) {
        declared.push_back(operand(value, stage + 1).text);
        assignments.push_back(fmt::format("{} <= {};", declared.back(), operand(value, stage).text));
      }
    }
    text_.line("\n  // {}", is_last ? "The outputs" : fmt::format("Registers for stage {}", stage + 1));
    if (!is_last) text_.line("  reg {};", valid);
    constexpr size_t names_a_line = 6;
    for (size_t first = 0; first < declared.size(); first += names_a_line) {
      std::string names = declared[first];
      for (size_t i = first + 1; i < std::min(first + names_a_line, declared.size()); ++i)
        names += ", " + declared[i];
      text_.line("  reg [{}:0] {};", bits_ - 1, names);
    }
    text_.line("  always @(posedge clk) begin");
    for (const std::string& assignment : assignments) text_.statement(4, assignment);
    text_.line("  end");
  }

  Phrase operand(Value value, unsigned stage) {
    const std::string& name = listing_.name(value);
    if (name.empty()) return formula(nodes_[value], stage);
    return {stage == pipeline_.stage[value] ? name : fmt::format("{}_s{}", name, stage)};
  }

  [[nodiscard]] std::string port_bits(const Node& node) const {
    const size_t top = 8 * (pipeline_.program.region(node.field()).size - node.offset());
    const char* port = node.field() == Field::state   ? "in_state"
                       : node.field() == Field::input ? "in_block"
                                                      : "out_state";
    return fmt::format("{}[{}:{}]", port, top - 1, top - bits_);
  }

  // A port has its first byte highest, so only a little-endian word is swapped on its way in or out.
  Phrase in_port_order(const Node& access, const Phrase& word) {
    return is_big_endian(access) ? word : swapped(word);
  }

  Phrase swapped(const Phrase& word) {
    std::string bytes;
    for (unsigned low = 0; low < bits_; low += 8)
      bytes += fmt::format("{}x[{}:{}]", low == 0 ? "" : ", ", low + 7, low);
    return call("swap_bytes", "{" + bytes + "}", {word});
  }

  // Calls a function of x, y and z, or of fewer, and defines it if it is new.
  Phrase call(const std::string& name, const std::string& result, const std::vector<Phrase>& args) {
    std::string inputs, texts;
    for (size_t i = 0; i < args.size(); ++i) {
      inputs += fmt::format("{}input [{}:0] {}", i == 0 ? "" : ", ", bits_ - 1, "xyz"[i]);
      texts += (i == 0 ? "" : ", ") + args[i].text;
    }
    functions_.emplace(name, fmt::format("\n  function [{0}:0] {1}({2});\n    {1} = {3};\n  endfunction\n",
                                         bits_ - 1, name, inputs, result));
    return {fmt::format("{}({})", name, texts)};
  }

  Phrase gate(uint64_t table, const std::vector<Phrase>& in) {
    constexpr uint8_t x = input_x, y = input_y, z = input_z;
    switch (table) {
      case x ^ 0xFF: return complement(in[0]);
      case x& y: return infix(in[0], "&", in[1]);
      case x | y: return infix(in[0], "|", in[1]);
      case x ^ y: return infix(in[0], "^", in[1]);
      case x ^ y ^ z: return infix(infix(in[0], "^", in[1]), "^", in[2]);
      case (x & y) | (~x & z): return call("choose", "(x & y) | (~x & z)", in);
      case (x & y) | (x & z) | (y & z): return call("majority", logic_formula(table), in);
      default: return call(fmt::format("logic_{:02x}", table), logic_formula(table), in);
    }
  }

  Phrase formula(const Node& node, unsigned stage) {
    std::vector<Phrase> in;
    for (const Value arg : node.operands()) in.push_back(operand(arg, stage));
    const Words& imm = node.imm;
    const auto rotated = [&](uint64_t by) {
      return fmt::format("{{x[{}:0], x[{}:{}]}}", by - 1, bits_ - 1, by);
    };
    switch (node.op) {
      case Op::constant: return {fmt::format("{}'h{:0{}x}", bits_, imm[0], bits_ / 4)};
      case Op::load: return in_port_order(node, {port_bits(node)});
      case Op::add: return infix(in[0], "+", in[1]);
      case Op::sub: return infix(in[0], "-", in[1]);
      case Op::shl: return infix(in[0], "<<", {std::to_string(imm[0])});
      case Op::shr: return infix(in[0], ">>", {std::to_string(imm[0])});
      case Op::rotr: return call(fmt::format("rotr_{}", imm[0]), rotated(imm[0]), in);
      case Op::bswap: return swapped(in[0]);
      case Op::logic: return gate(imm[0], in);
      case Op::sigma:
        return call(fmt::format("sigma_{}_{}_{}{}", imm[0], imm[1], imm[3] != 0 ? "shr" : "", imm[2]),
                    fmt::format("{} ^ {} ^ {}", rotated(imm[0]), rotated(imm[1]),
                                imm[3] != 0 ? fmt::format("(x >> {})", imm[2]) : rotated(imm[2])),
                    in);
      default: throw std::logic_error("a compression core has no " + std::string(to_string(node.op)));
    }
  }

  const Pipeline& pipeline_;
  const std::vector<Node>& nodes_;
  Listing listing_;
  std::vector<Value> order_;
  unsigned stages_, bits_;
  Text text_;
  std::map<std::string, std::string> functions_;
};

}  // namespace

unsigned default_stages(const spec::Spec& spec) { return std::min(spec.rounds + 1, max_stages); }

std::string emit_verilog(const spec::Spec& spec, unsigned stages, bool precompute) {
  if (stages < 1 || stages > max_stages)
    throw std::invalid_argument(fmt::format("a pipeline has 1 to {} stages, not {}", max_stages, stages));
  Program program = lower(spec, Shape::blocks());
  if (precompute) program = balance(program);
  const Pipeline pipeline = cut_into_stages(program, stages);

  Text text;
  text.heading(spec, "A pipelined compression core");
  text.fact("stages", fmt::format("{}, {} pre-computation", stages, precompute ? "with" : "without"));
  text.fact(pipeline.counts_adders ? "adders" : "logic",
            fmt::format("{} levels in the deepest stage, {} in all", pipeline.stage_depth, pipeline.depth));
  text.line(R"(//
// It takes a state and a block on every clock, and gives the next state {0} clocks later. Each port has its
// first byte highest. `rst` is synchronous, and clears only the valid bits.
//
// Words of the state are h0, h1 and so on, and those of the block are m. A name such as r7_t0 is a temporary
// of round 7, counting from 0. One such as r7_a or r7_w is a variable or a message word of that round, as
// `hashjit compress --trace` shows them. With _s9 after it, it is the register that holds it in stage 9.
module {1}_core (
  input wire clk,
  input wire rst,
  input wire in_valid,
  input wire [{2}:0] in_state,
  input wire [{3}:0] in_block,
  output reg out_valid,
  output reg [{2}:0] out_state
);
{4}endmodule)",
            stages, identifier(spec), 8 * spec.state_size() - 1, 8 * spec.block_size() - 1,
            VerilogPrinter(spec, pipeline, stages).body());
  return text.take();
}

}  // namespace hashjit::codegen
