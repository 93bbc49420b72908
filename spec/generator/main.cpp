// Writes the C++ file that defines `built_hashes`, to the path in its argument. The code has a statement for
// each operation of a program, so no branch or address in it depends on a message or a state.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <numeric>

#include "spec/block_function.hpp"
#include "spec/built.hpp"
#include "spec/catalogue.hpp"
#include "spec/family.hpp"

namespace hashjit::spec {

// The generator links neither its own output nor the TOML reader, which the catalogue doesn't need.
std::span<const BuiltHash> built_hashes() { return {}; }
std::vector<Setting> read_toml(std::string_view) { throw std::logic_error("the generator reads no TOML"); }

namespace {

using Ids = std::vector<WordId>;

// By WordOp. The arguments are the two operands and the amount.
constexpr auto expressions = std::to_array<std::string_view>(
    {"", "", "{0} + {1}", "{0} - {1}", "{0} & {1}", "{0} | {1}", "{0} ^ {1}", "~{0}", "{0} << {2}",
     "{0} >> {2}", "{0} >> {2} | {0} << (bits - {2})", "byte_swap({0})"});

// Writes a node's statement when its value is first wanted, so that few values are held at once.
class Statements {
 public:
  // `inputs` are the nodes at `from`. Constants go to `table`, if there is one, and are read through `k`.
  Statements(const Primitive& primitive, const Ids& inputs, Words* table)
      : primitive_(primitive), table_(table) {
    for (size_t i = 0; i < inputs.size(); ++i) names_[inputs[i]] = fmt::format("load(from, {})", i);
  }

  std::string name_of(WordId id) {
    if (names_.contains(id)) return names_[id];
    const WordNode& node = primitive_.nodes[id];
    if (node.op == WordOp::input) return fmt::format("load(block, {})", id - primitive_.state_words);
    if (node.op == WordOp::constant && table_ == nullptr) return fmt::format("Word{{{:#x}}}", node.value);
    const std::string x = operand_count(node.op) > 0 ? name_of(node.x) : "";
    const std::string y = operand_count(node.op) > 1 ? name_of(node.y) : "";
    std::string value =
        fmt::format(fmt::runtime(expressions[static_cast<size_t>(node.op)]), x, y, node.value);
    if (node.op == WordOp::constant) {
      table_->push_back(node.value);
      value = "*k++";
    }
    const std::string name = fmt::format("v{}", names_.size());
    text += fmt::format("  const Word {} = {};\n", name, value);
    return names_[id] = name;
  }

  void store(const Ids& outputs) {
    for (size_t i = 0; i < outputs.size(); ++i) {
      const std::string name = name_of(outputs[i]);
      text += fmt::format("  store(to, {}, {});\n", i, name);
    }
  }

  std::string text;

 private:
  const Primitive& primitive_;
  Words* table_;
  std::map<WordId, std::string> names_;
};

// The results gather in `next`, since later ones may still read the old state.
std::string unrolled(const Primitive& primitive, const Ids& state) {
  Statements statements(primitive, state, nullptr);
  for (const TracedRound& round : primitive.traced) {
    for (const WordId id : round.variables) statements.name_of(id);
  }
  statements.store(primitive.outputs);
  return fmt::format(
      "  const uint8_t* from = state;\n  uint8_t* to = next;\n{}  std::memcpy(state, next, sizeof next);\n",
      statements.text);
}

// A state too large for the registers lies in memory anyway, so a loop over its rounds costs nothing and fits
// the CPU's caches. The result is empty unless the rounds differ only in their constants.
std::string rolled(const Primitive& primitive, Ids state) {
  constexpr size_t registers = 16;
  if (state.size() <= registers || primitive.rounds % 2 != 0) return "";
  Words table;
  std::string body;
  for (const TracedRound& round : primitive.traced) {
    Statements statements(primitive, state, &table);
    statements.store(round.variables);
    if (round.variables.size() != state.size() || (!body.empty() && body != statements.text)) return "";
    body = statements.text;
    state = round.variables;
  }
  if (state != primitive.outputs || table.empty()) return "";
  return fmt::format(R"(  static constexpr Word table[] = {{{:#x}}};
  uint8_t *from = state, *to = next;
  for (const Word* k = table; k != std::end(table); std::swap(from, to)) {{
{}  }}
)",
                     fmt::join(table, ", "), body);
}

// Gives the name of a function for the primitive, which joins `functions` unless an equal one is there.
std::string add_function(std::vector<std::string>& functions, const Primitive& primitive, bool big_endian) {
  Ids state(primitive.state_words);
  std::iota(state.begin(), state.end(), 0);
  const std::string loop = rolled(primitive, state);
  const std::string text = fmt::format(R"((uint8_t* state, const uint8_t* block) {{
  using Word = uint{0}_t;
  constexpr int bits = {0};
  const auto load = [](const uint8_t* at, size_t i) {{ return load_word<Word>({1}, at + i * sizeof(Word)); }};
  const auto store = [](uint8_t* at, size_t i, Word word) {{ store_word({1}, word, at + i * sizeof(Word)); }};
  uint8_t next[{2} * sizeof(Word)];
{3}}}
)",
                                       primitive.word_bits, big_endian, state.size(),
                                       loop.empty() ? unrolled(primitive, state) : loop);
  const size_t number = std::ranges::find(functions, text) - functions.begin();
  if (number == functions.size()) functions.push_back(text);
  return fmt::format("code{}", number);
}

std::string built_hash(const std::string& name, std::vector<std::string>& functions) {
  const Mode mode = parse(name).mode();
  const Definition definition = define_catalogue_hash(name);
  const auto& [primitive, call, big_endian, iv, digest_bits, parameters, known, tokens, finish, needed,
               start] = definition;
  const bool is_sponge = mode.kind() == Mode::Kind::sponge, is_tree = mode.kind() == Mode::Kind::blake3_tree;
  const std::string code =
      add_function(functions, is_sponge ? primitive : block_function(primitive, mode), big_endian);
  const std::string second = is_tree  ? add_function(functions, root_function(primitive, mode), big_endian)
                             : finish ? add_function(functions, finishing_function(*finish, mode), big_endian)
                                      : "nullptr";
  std::vector<std::string> values;
  for (const Parameter& parameter : parameters) values.push_back(parameter.key + '=' + parameter.value);
  return fmt::format(
      "{{\"{}\", {}, {}, {}, \"{}\", {{ModeCall::Kind{{{}}}, {}, {}, {}, {}, {}}}, {}, {}, {}, {}, {}, "
      "\"{}\", "
      "\"{}\", \"{}\"}},\n",
      name, code, second, primitive.nodes.size(), primitive_digest(definition), static_cast<int>(call.kind),
      call.block_words, call.length_words, call.first_pad, call.last_pad, call.flags, big_endian,
      primitive.word_bits, primitive.rounds, finish ? finish->rounds : 0, digest_bits,
      list_text(iv, primitive.word_bits), fmt::join(values, ","), needed);
}

std::string built_file() {
  std::vector<std::string> functions;
  std::string table;
  for (const std::string& name : catalogue_names()) table += built_hash(name, functions);
  for (size_t i = 0; i < functions.size(); ++i)
    functions[i].insert(0, fmt::format("[[gnu::flatten]] static void code{}", i));
  return fmt::format(R"(// Written by spec/generator from the programs in spec/catalogue.
#include "spec/built.hpp"
#include "spec/words.hpp"
namespace hashjit::spec {{
{}
static constexpr BuiltHash hashes[] = {{
{}}};
std::span<const BuiltHash> built_hashes() {{ return hashes; }}
}}
)",
                     fmt::join(functions, "\n"), table);
}

}  // namespace
}  // namespace hashjit::spec

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): a bad program stops the build
  const std::string text = hashjit::spec::built_file();
  return argc == 2 && std::ofstream(argv[1]) << text << std::flush ? 0 : 1;
}
