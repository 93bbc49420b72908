// CaDiCaL solves the emitted formulas. The tests find the variables as a user would, from the comments.
#include <fmt/format.h>

#include <array>
#include <sstream>

#include "codegen/outputs/clauses.hpp"
#include "codegen/outputs/outputs.hpp"
#include "spec/portable.hpp"
#include "tests/outputs/tools.hpp"
#include "tests/support/program_cases.hpp"

namespace {

using namespace hashjit;
using namespace hashjit::codegen;
using namespace hashjit::test;

class Problem {
 public:
  explicit Problem(const spec::Spec& spec) : formula_(emit_cnf(spec)) {}

  // The rest of the line that starts with these words.
  [[nodiscard]] std::istringstream after(const std::string& start) const {
    const size_t at = formula_.find("\n" + start + " ");
    REQUIRE(at != std::string::npos);
    const size_t from = at + start.size() + 2;
    return std::istringstream(formula_.substr(from, formula_.find('\n', from) - from));
  }

  void require(const std::string& name, const Bytes& bytes, size_t offset = 0) {
    for (const int literal : literals(name, bytes, offset)) added_.push_back({literal});
  }

  void forbid(const std::string& name, const Bytes& bytes) {
    added_.push_back(literals(name, bytes, 0));
    for (int& literal : added_.back()) literal = -literal;
  }

  // CaDiCaL refuses a file whose `p` line miscounts, so this checks that line too.
  bool solve() {
    size_t variables = 0, clauses = 0;
    after("p cnf") >> variables >> clauses;
    std::string text = fmt::format("p cnf {} {}", variables, clauses + added_.size());
    text += formula_.substr(formula_.find('\n', formula_.find("\np cnf ") + 1));
    for (const std::vector<int>& clause : added_) {
      for (const int literal : clause) text += std::to_string(literal) + " ";
      text += "0\n";
    }
    const Folder folder;
    folder.write("problem.cnf", text);
    const std::string answer = folder.run("cadical -q -t 120 problem.cnf");
    if (answer == "status 20: s UNSATISFIABLE\n") return false;
    REQUIRE(answer.substr(0, 25) == "status 10: s SATISFIABLE\n");
    model_.assign(variables + 1, false);
    std::istringstream words(answer.substr(25));
    for (std::string word; words >> word;) {
      if (word != "v" && word[0] != '-') model_.at(std::stoul(word)) = true;
    }
    return true;
  }

  [[nodiscard]] Bytes solution(const std::string& name) const {
    size_t first = 0, last = 0;
    after("c var " + name) >> first >> last;
    Bytes bytes((last + 1 - first) / 8);
    for (size_t bit = 0; first + bit <= last; ++bit) {
      if (model_[first + bit]) bytes.at(bit / 8) |= static_cast<uint8_t>(0x80 >> bit % 8);
    }
    return bytes;
  }

 private:
  [[nodiscard]] std::vector<int> literals(const std::string& name, const Bytes& bytes, size_t offset) const {
    int first = 0;
    after("c var " + name) >> first;
    std::vector<int> found;
    for (size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
      const int variable = first + static_cast<int>(8 * offset + bit);
      found.push_back((bytes[bit / 8] & 0x80 >> bit % 8) != 0 ? variable : -variable);
    }
    return found;
  }

  std::string formula_;
  std::vector<std::vector<int>> added_;
  std::vector<bool> model_;
};

bool has_cadical(const std::string& what) { return !find_tool(what, {"cadical"}).empty(); }

// Given the inputs, the formula must allow the compression's result, and no other.
void check_formula(const std::string& text) {
  INFO(text);
  const spec::Spec spec = spec::parse(text);
  Random random(text.size());
  Bytes state = random.bytes(spec.state_size());
  const Bytes block = random.bytes(spec.block_size());
  Problem problem(spec);
  problem.require("in_state", state);
  problem.require("in_block", block);
  spec::compress(spec, state.data(), block.data(), 1);
  REQUIRE(problem.solve());
  CHECK(spec::to_hex(problem.solution("out_state")) == spec::to_hex(state));
  problem.forbid("out_state", state);
  CHECK_FALSE(problem.solve());
}

}  // namespace

TEST_CASE("CaDiCaL finds a preimage of 16-round SHA-256") {
  if (!has_cadical("a preimage of 16-round SHA-256")) return;
  const spec::Spec spec = spec::parse("sha256,rounds=16");
  const Bytes target(32);
  Problem problem(spec);
  problem.require("in_state", spec::from_hex(problem.after("c iv").str()));
  problem.require("out_state", target);
  // The padding of the longest message that fits one block.
  constexpr size_t message_size = 55;
  problem.require("in_block", spec::from_hex("8000000000000001b8"), message_size);
  REQUIRE(problem.solve());
  Bytes message = problem.solution("in_block");
  message.resize(message_size);
  CHECK(spec::to_hex(portable_digest(spec, message)) == spec::to_hex(target));
}

TEST_CASE("a formula computes one compression in each mode") {
  if (!has_cadical("the formulas of each mode")) return;
  for (const char* text : {"sha256", "md5", "sha1,rounds=22", "sha512,rounds=18", "ripemd160,rounds=18",
                           "sm3,rounds=18", "sha3-256,rounds=2", "ascon-hash256", "blake2s,rounds=2",
                           "blake2b,rounds=1", "blake3,rounds=2", "sha224,rounds=1"})
    check_formula(text);
}

TEST_CASE("a formula starts at a middle round, and drops the feed-forward") {
  if (!has_cadical("the formulas of middle rounds")) return;
  for (const char* text : {"sha256,first_round=20,rounds=6", "sha1,first_round=18,rounds=5,feed_forward=0",
                           "md5,rounds=2,feed_forward=0", "keccak256,first_round=0,rounds=1",
                           "blake2s,first_round=3,rounds=1,feed_forward=0"})
    check_formula(text);
}

TEST_CASE("a formula computes random programs") {
  if (!has_cadical("the formulas of random programs")) return;
  for (unsigned i = 0; i < 12; ++i) check_formula(program_text(i));
}

// An unused or repeated input is where a gate could write a stray 0, which would end its clause early.
TEST_CASE("a gate's clauses hold only where its output is right") {
  constexpr std::array<std::array<Literal, 3>, 4> choices = {
      {{1, 2, 3}, {-2, 1, 2}, {3, literal_true, -1}, {literal_false, 2, 2}}};
  for (unsigned table = 0; table < 256; ++table) {
    for (const auto& [x, y, z] : choices) {
      Clauses clauses(3);
      const Literal output = clauses.gate(table, x, y, z);
      const std::string text = clauses.dimacs();
      for (unsigned values = 0; values < 16; ++values) {
        const auto holds = [&](Literal literal) {
          const bool value =
              std::abs(literal) == literal_true || (values >> (std::abs(literal) - 1) & 1) != 0;
          return value == (literal > 0);
        };
        bool all_hold = true, clause_holds = false;
        std::istringstream literals(text.substr(text.find('\n')));
        for (Literal literal = 0; literals >> literal;) {
          if (literal == 0) all_hold = all_hold && clause_holds;
          clause_holds = literal != 0 && (clause_holds || holds(literal));
        }
        const unsigned row = (holds(x) ? 4 : 0) + (holds(y) ? 2 : 0) + (holds(z) ? 1 : 0);
        REQUIRE(all_hold == (holds(output) == ((table >> row & 1) != 0)));
      }
    }
  }
}
