// Prints a program for people to read. Values are named by their index, and constants are printed where they
// are used.
#include "codegen/ir/program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <span>
#include <utility>
#include <vector>

namespace hashjit::codegen {
namespace {

// An and of inputs, some of them complemented, and the rows of a truth table in which it is true.
struct Product {
  uint8_t rows = 0xFF;
  std::vector<std::string> factors;
};

// Lists all 27 products, the longest first.
std::vector<Product> all_products(const std::array<std::string, 3>& names) {
  std::vector<Product> products(1);
  for (size_t input = 0; input < names.size(); ++input) {
    for (const Product& shorter : std::vector(products)) {
      for (const bool complement : {false, true}) {
        Product& product = products.emplace_back(shorter);
        product.rows &= complement ? ~logic_inputs[input] : logic_inputs[input];
        product.factors.push_back(fmt::format("{}{}", complement ? "~" : "", names[input]));
      }
    }
  }
  std::ranges::stable_sort(products, {}, [](const Product& product) { return std::popcount(product.rows); });
  return products;
}

// A constant word stands for itself. Any other value is named by its index.
std::string name_in_text(const Program& program, Value value) {
  const Node& node = program.nodes[value];
  if (node.op == Op::constant && node.type == Type::word) return fmt::format("{:#x}", node.imm[0]);
  return fmt::format("v{}", value);
}

std::string shuffle_text(const Program& program, const Node& node, const std::array<std::string, 3>& args) {
  const ByteChoices choices = node.choices();
  size_t unit = program.word_size();
  for (size_t i = 0; i < packed_size; ++i) {
    const uint8_t first = choices[i - i % unit];
    if (first == zero_byte ? choices[i] != zero_byte : choices[i] != first / unit * unit + i % unit) unit = 1;
  }
  std::vector<std::string> parts;
  for (size_t i = 0; i < packed_size; i += unit) {
    const uint8_t from = choices[i];
    parts.push_back(
        from == zero_byte ? "0" : fmt::format("{}[{}]", args[from / packed_size], from % packed_size / unit));
  }
  return fmt::format("{}({})", unit == 1 ? "bytes" : "words", fmt::join(parts, ", "));
}

std::string definition_text(const Program& program, Value value) {
  const Node& node = program.nodes[value];
  const Words& imm = node.imm;
  std::array<std::string, 3> args;
  for (size_t i = 0; i < node.arity(); ++i) args[i] = name_in_text(program, node.args[i]);
  const auto place = [&] {
    return fmt::format("{}[{}..{}]", to_string(node.field()), node.offset(), node.offset() + node.size() - 1);
  };
  const auto call = [&](size_t immediates) {
    std::vector<std::string> operands(args.begin(), args.begin() + static_cast<ptrdiff_t>(node.arity()));
    for (size_t i = 0; i < immediates; ++i) operands.push_back(std::to_string(imm[i]));
    return fmt::format("{}({})", to_string(node.op), fmt::join(operands, ", "));
  };
  switch (node.op) {
    case Op::constant:
      return fmt::format("words({:#x})",
                         fmt::join(std::span(imm).first(packed_size / program.word_size()), ", "));
    case Op::load: return place();
    case Op::store: return fmt::format("{} = {}", place(), args[0]);
    case Op::carried:
      return fmt::format(
          "carried: first {}, then {}", args[0],
          name_in_text(program, std::ranges::find(program.carries, value, &Carry::value)->next));
    case Op::add: return fmt::format("{} + {}", args[0], args[1]);
    case Op::sub: return fmt::format("{} - {}", args[0], args[1]);
    case Op::shl: return fmt::format("{} << {}", args[0], imm[0]);
    case Op::shr: return fmt::format("{} >> {}", args[0], imm[0]);
    case Op::logic: return formula_of(static_cast<uint8_t>(imm[0]), args);
    case Op::sigma:
      return fmt::format("sigma({}: rotr {}, rotr {}, {} {})", args[0], imm[0], imm[1],
                         imm[3] != 0 ? "shr" : "rotr", imm[2]);
    case Op::pair:
      return fmt::format("words({} + {:#x}, {} + {:#x}, 0, 0)", args[0], imm[0], args[1], imm[1]);
    case Op::extract: return fmt::format("{}[{}]", args[0], imm[0]);
    case Op::shuffle: return shuffle_text(program, node, args);
    case Op::rotr:
    case Op::shr_pairs:
    case Op::x86_sha1_rounds:
    case Op::arm_sha1_rounds: return call(1);
    default: return call(0);
  }
}

}  // namespace

// An xor of inputs is written as one. Any other table is an or of products: it starts as all the products
// that the table implies, and loses each one that the rest make needless, the longest first.
std::string formula_of(uint8_t table, const std::array<std::string, 3>& names) {
  if (table == 0 || table == 0xFF) return table == 0 ? "0" : "~0";
  std::vector<std::string> terms;
  uint8_t parity = 0;
  for (size_t input = 0; input < names.size(); ++input) {
    if ((table >> (4 >> input) & 1) == 0) continue;  // the row in which only this input is set
    parity ^= logic_inputs[input];
    terms.push_back(names[input]);
  }
  if (parity == table) return fmt::format("{}", fmt::join(terms, " ^ "));

  std::vector<Product> products = all_products(names);
  std::erase_if(products, [&](const Product& product) { return (product.rows & ~table) != 0; });
  for (Product& product : products) {
    const uint8_t rows = std::exchange(product.rows, 0);
    uint8_t rest = 0;
    for (const Product& other : products) rest |= other.rows;
    if (rest != table) product.rows = rows;
  }
  std::erase_if(products, [](const Product& product) { return product.rows == 0; });
  terms.clear();
  for (const Product& product : products) {
    const std::string text = fmt::format("{}", fmt::join(product.factors, " & "));
    terms.push_back(products.size() > 1 && product.factors.size() > 1 ? fmt::format("({})", text) : text);
  }
  return fmt::format("{}", fmt::join(terms, " | "));
}

std::string to_string(const Program& program) {
  constexpr std::array headings = {"prologue, once before the loop", "body, in each iteration",
                                   "epilogue, once after the loop"};
  std::string text = fmt::format(
      "; This is one lane's work. A value is a word of {} bits, or 128 bits of words if it is marked "
      "packed.\n"
      "; The number after @ is the time at which the value is wanted, counted in rounds.\n",
      program.word_bits);
  for (const Phase phase : {Phase::prologue, Phase::body, Phase::epilogue}) {
    text += fmt::format("\n{}:\n", headings[static_cast<size_t>(phase)]);
    for (Value value = 0; value < program.nodes.size(); ++value) {
      const Node& node = program.nodes[value];
      if (node.phase != phase || (node.op == Op::constant && node.type == Type::word)) continue;
      std::string line = definition_text(program, value);
      if (node.op != Op::store) line = fmt::format("v{} = {}", value, line);
      text +=
          fmt::format("  {:44} @ {:.2f}{}\n", line, node.time, node.type == Type::packed ? " packed" : "");
    }
  }
  return text;
}

}  // namespace hashjit::codegen
