// The verifier catches planted faults, and the printer says what a program computes.
#include <doctest/doctest.h>

#include <algorithm>
#include <functional>
#include <stdexcept>

#include "codegen/ir/builder.hpp"
#include "codegen/ir/program.hpp"
#include "codegen/ir/verify.hpp"
#include "codegen/passes/passes.hpp"

namespace {

using namespace hashjit;
using namespace hashjit::codegen;

Node& first_node(Program& program, Op op) {
  const auto node = std::ranges::find(program.nodes, op, &Node::op);
  REQUIRE(node != program.nodes.end());
  return *node;
}

void check_fault(const Program& program, const char* fault, Promises promises = 0,
                 const PassContext& context = {}) {
  CHECK_THROWS_WITH_AS(verify(program, "a pass", promises, context), doctest::Contains(fault),
                       std::logic_error);
}

// Reads a formula over x, y and z as C would, and gives its truth table.
uint8_t read_formula(std::string_view& text, size_t level = 0) {
  constexpr std::array<std::string_view, 3> operators = {" | ", " ^ ", " & "};
  if (level < operators.size()) {
    const uint8_t left = read_formula(text, level + 1);
    if (!text.starts_with(operators[level])) return left;
    text.remove_prefix(3);
    const uint8_t right = read_formula(text, level);
    return level == 0 ? left | right : level == 1 ? left ^ right : left & right;
  }
  const char symbol = text.at(0);
  text.remove_prefix(1);
  if (symbol == '~') return ~read_formula(text, level);
  if (symbol != '(') return symbol == '0' ? 0 : std::array{input_x, input_y, input_z}.at(symbol - 'x');
  const uint8_t inner = read_formula(text);
  text.remove_prefix(1);
  return inner;
}

}  // namespace

TEST_CASE("IR: the tests run with the verifier on") { CHECK(verifies_passes()); }

TEST_CASE("IR: the verifier catches a malformed program") {
  const Program good = lower(spec::parse("sha256"), Shape::blocks());
  CHECK_NOTHROW(verify(good, "lower", promise::hoisted, {}));
  const auto plant = [&](Op op, const char* fault, const std::function<void(Node&)>& spoil) {
    Program program = good;
    spoil(first_node(program, op));
    check_fault(program, fault);
  };
  const auto last = static_cast<Value>(good.nodes.size() - 1);
  plant(Op::add, "(add) comes before", [&](Node& node) { node.args[0] = last; });
  plant(Op::add, "(add) has the wrong number", [](Node& node) { node.args[1] = no_value; });
  plant(Op::bswap, "(bswap) has the wrong number", [](Node& node) { node.args[2] = 0; });
  plant(Op::add, "(add) has the wrong types", [](Node& node) { node.type = Type::packed; });
  plant(Op::sigma, "(sigma) has an amount", [](Node& node) { node.imm[1] = 32; });
  plant(Op::load, "(load) has an amount", [](Node& node) { node.imm[2] = 3; });
  plant(Op::load, "(load) reaches outside", [](Node& node) { node.imm[1] = 61; });
  plant(Op::store, "(store) reaches outside", [](Node& node) { node.imm[1] = 29; });
  plant(Op::store, "(store) reaches outside", [](Node& node) { node.imm[0] = 0; });
  plant(Op::logic, "(logic) is in a phase", [](Node& node) { node.phase = Phase::prologue; });
  plant(Op::logic, "(logic) is in a phase", [](Node& node) { node.phase = Phase::epilogue; });
  plant(Op::last, "(last) is in a phase", [](Node& node) { node.args[0] = 0; });
  plant(Op::add, "(add) has no time", [](Node& node) { node.time = when_needed; });

  Program program = good;
  program.carries.pop_back();
  check_fault(program, "(carried) doesn't match");
  program = good;
  program.carries[0].next = last;
  check_fault(program, "(carried) doesn't match");
  program.carries[0].next = last + 1;
  check_fault(program, "after a pass, a carry names a value that doesn't exist");
}

TEST_CASE("IR: the verifier holds a pass to its promises") {
  const Abilities plain = {.rotate = true}, with_and_not = {.and_not = true, .rotate = true};
  check_fault(lower(spec::parse("sha256"), Shape::blocks()), "(sigma) is not an op", promise::target_ops);
  const Program md5 = expand(lower(spec::parse("md5"), Shape::blocks()), with_and_not, plain);
  CHECK_NOTHROW(verify(md5, "expand", promise::target_ops, {{}, with_and_not, plain}));
  check_fault(md5, "(logic) is not an op", promise::target_ops, {{}, plain, with_and_not});

  const spec::Spec spec = spec::parse("sha512,rounds=1024");
  const Program hoisted = lower(spec, parse_shape(spec, "layout:digest,input=320"));
  const PassContext wide = {.plan = {.width = 8}};
  check_fault(hoisted, "keeps too much", promise::small_prologue, wide);
  const Program sunk = sink(hoisted, wide.plan);
  CHECK_NOTHROW(verify(sunk, "sink", promise::small_prologue, wide));
  check_fault(sunk, "(load) could run in an earlier phase", promise::hoisted);
}

TEST_CASE("IR: every truth table's formula computes it") {
  for (unsigned table = 0; table < 256; ++table) {
    const std::string formula = formula_of(table, {"x", "y", "z"});
    std::string_view rest = formula;
    INFO(formula);
    CHECK(read_formula(rest) == table);
    CHECK(rest.empty());
  }
  CHECK(formula_of(input_x ^ input_y ^ input_z, {"b", "c", "d"}) == "b ^ c ^ d");
  CHECK(formula_of(0xCA, {"b", "c", "d"}) == "(b & c) | (~b & d)");
}

TEST_CASE("IR: a shuffle is printed in words where it can be") {
  Builder builder(32, {.input = {32}, .output = {32}});
  const Expr first = builder.load(Field::input, 0, 16), second = builder.load(Field::input, 16, 16);
  builder.store(shuffle_words(first, second, {3, 4, zero_word, 7}), 0, 16);
  builder.store(shuffle_bytes(first, first, {1, 0}), 16, 16);
  const std::string text = to_string(builder.finish());
  for (const char* line : {"v1 = input[16..31]", "v2 = words(v0[3], v1[0], 0, v1[3])", "output[0..15] = v2",
                           "v4 = bytes(v0[1], v0[0], v0[0], "}) {
    CHECK_MESSAGE(text.find(line) != std::string::npos, text);
  }
}
