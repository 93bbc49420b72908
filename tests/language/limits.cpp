// Each limit, from both sides, and the stack that the deepest programs take.
#include "spec/language/limits.hpp"

#include "spec/roots.hpp"
#include "spec/spec.hpp"
#include "tests/language/support.hpp"
#include "tests/support/small_stack.hpp"

namespace hashjit::test {
namespace {

using namespace spec::language;
using std::to_string;

// `make` writes a program that has so many of something.
void check_limit(size_t most, const std::string& cause, std::string (*make)(size_t)) {
  CAPTURE(cause);
  CHECK(refusal(make(most)) == "accepted");
  const std::string message = refusal(make(most + 1));
  CAPTURE(message);
  CHECK(message.find(cause) != std::string::npos);
}

std::string nested_blocks(size_t depth, const std::string& innermost) {
  std::string text;
  for (size_t i = 0; i < depth; ++i) text += std::string(i, ' ') + "for i in [1]:\n";
  return text + std::string(depth, ' ') + innermost;
}

std::string refusal_on_small_stack(std::string text) {
  on_small_stack([&] { text = refusal(text); });
  return text;
}

}  // namespace

TEST_CASE("the text's limits") {
  check_limit(spec::max_text_size, "at most 64 KiB",
              [](size_t n) { return program_with(std::string(n - program_with("").size(), '#')); });
  check_limit(max_name_length, "at most 64 characters",
              [](size_t n) { return program_with(repeated("x", n) + " = 1"); });
  check_limit(max_block_depth, "blocks are nested more than 16 deep",
              [](size_t n) { return program_with(nested_blocks(n, "pass")); });
  check_limit(max_expression_depth, "nested more than 48 deep", [](size_t n) {
    return program_with("x = " + repeated("(", n - 1) + "1" + repeated(")", n - 1));
  });
}

TEST_CASE("the run's limits") {
  check_limit(max_call_depth, "calls are nested more than 64 deep", [](size_t n) {
    std::string text = "def f1(): pass\n";
    for (size_t i = 2; i <= n; ++i) text += "def f" + to_string(i) + "(): f" + to_string(i - 1) + "()\n";
    return program_with(text + "f" + to_string(n) + "()");
  });
  check_limit(max_list_length, "at most 65536 items",
              [](size_t n) { return program_with("x = [0] * " + to_string(n)); });
  check_limit(spec::prime_count, "count is from 0 to 1031",
              [](size_t n) { return program_with("x = root_fractions(2, " + to_string(n) + ")"); });
  check_limit(spec::max_rounds, "at most 1024 rounds",
              [](size_t n) { return compress_with("for t in each_round(" + to_string(n) + "): a += b"); });
  check_limit(spec::max_primitive_nodes, "more than 65536 operations",
              [](size_t n) { return compress_with("for t in range(" + to_string(n - 6) + "): a += b"); });
  check_limit(max_known_answers, "at most 16 known answers",
              [](size_t n) { return program_with(repeated("known('', '00')\n", n)); });
  check_limit(max_known_bytes, "at most 4096 bytes together", [](size_t n) {
    return program_with("known('00', '00')\nknown('" + repeated("00", n - 1) + "', '00')");
  });
  check_limit(max_parameters, "at most 64 parameters", [](size_t n) {
    std::string text;
    for (size_t i = 0; i < n; ++i) text += "param('p" + to_string(i) + "', 0, 0, 1)\n";
    return program_with(text);
  });
  check_limit(max_parameter_words, "from 1 to 2048 words",
              [](size_t n) { return program_with("param('k', [0] * " + to_string(n) + ")"); });
  check_refused(program_with,
                {
                    {"x = root_fractions(4, 1)", "degree is 2 or 3"},
                    {"x = range(1 << 100)", "at most 65536 items"},
                    {"x = [0] * (1 << 100)", "at most 65536 items"},
                    {"for x in iv: iv.append(x)", "at most 65536 items"},
                    {"for i in range(99): iv += iv", "at most 65536 items"},
                    {"r = range(9999)\nfor i in r:\n for j in r: pass", "more than 4000000 steps"},
                    {"x = [0] * 65000\nfor i in x: x[:] = x", "more than 4000000 steps"},
                    {"x = [0] * 65000\nfor i in x: y = x[:]", "more than 32 MiB"},
                });
}

TEST_CASE("the hash's limits") {
  check_limit(spec::max_state_size / 4, "to 256 bytes",
              [](size_t n) { return program_with("iv = [0] * " + to_string(n)); });
  check_limit(spec::max_block_size / 8, "a block has at most 256 bytes", [](size_t n) {
    return program_with("word_bits = 64\nmode = merkle_damgard(length_words=1, block_words=" + to_string(n) +
                        ")");
  });
  check_limit(3, "don't fit a block of 4 words", [](size_t n) {
    return program_with("mode = merkle_damgard(block_words=4, length_words=" + to_string(n) + ")");
  });
  check_limit(max_digest_bits, "from 1 to 512",
              [](size_t n) { return program_with("iv = [0] * 32\ndigest_bits = " + to_string(n)); });
  check_limit(64, "doesn't fit a state of 64",
              [](size_t n) { return program_with("digest_bits = " + to_string(n)); });
}

TEST_CASE("the catalogue's programs run with the most rounds") {
  const std::vector<spec::Setting> most = {{"rounds", "1024"}};
  for (const std::string name : {"md4", "md5", "sha0", "sha1", "sha256", "sha512", "sm3"}) {
    CAPTURE(name);
    CHECK(spec::define(catalogue_program(name), most).primitive.rounds == 1024);
  }
}

TEST_CASE("long chains and deep lists run on a thread of 128 KiB") {
  for (const std::string& text : {
           "x = 1" + repeated("+1", 30000),
           "x = 1" + repeated("<2", 30000),
           "x = 1" + repeated(" and 1 or 1", 5000),
           repeated("x=", 30000) + "1",
           "x = [0]; x[0] = x; y = x" + repeated("[0]", 20000),
           "if 0: pass\n" + repeated("elif 0: pass\n", 4000),
           "x = [1]; y = [1 " + repeated("for i in x if i ", 4000) + "]",
           "x = " + repeated("'a' ", 10000),
           std::string("x = []\nfor i in range(65536): x = [x]"),
       }) {
    CHECK(refusal_on_small_stack(program_with(text)) == "accepted");
  }
  CHECK(refusal_on_small_stack(compress_with("w[0] = w\nfor t in each_round(4): a += b")) == "accepted");
}

TEST_CASE("the deepest nesting runs, or is refused, on a thread of 128 KiB") {
  const std::initializer_list<std::pair<std::string, std::string>> wrappers = {
      {"(", ")"},
      {"[", "]"},
      {"[0, ", "]"},
      {"-", ""},
      {"not ", ""},
      {"word(", ")"},
      {"[0][", "]"},
      {"[0][:", "][0:]"},
      {"0 if 0 else ", ""},
      {"(", " if 1 else 0) < 1 < 2"},
      {"[", " for i in [1]]"},
      {"[0 for i in ", "]"},
      {"haifa(block_words=", ")"},
      {"iv.append(", ")"},
      {"1 or 1 and 1 < 1 | 1 ^ 1 & 1 << 1 + 1 * (", ")"},
  };
  for (const auto& [before, after] : wrappers) {
    const auto outcome = [&, &before = before, &after = after](size_t depth) {
      const std::string line = "x = " + repeated(before, depth) + "0" + repeated(after, depth);
      return refusal_on_small_stack(program_with(nested_blocks(max_block_depth, line)));
    };
    size_t deepest = max_expression_depth;
    while (outcome(deepest).find("nested more than") != std::string::npos) --deepest;
    CHECK(deepest >= 4);
    CHECK(outcome(1000).find("nested more than") != std::string::npos);
  }
}

}  // namespace hashjit::test
