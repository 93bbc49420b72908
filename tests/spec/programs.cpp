// A user's program as a spec: its overrides, known answers, identity and limits, and the interpreter.
#include <doctest/doctest.h>

#include <bit>
#include <list>

#include "spec/identity.hpp"
#include "spec/interpreter.hpp"
#include "spec/message.hpp"
#include "tests/support/bytes.hpp"
#include "tests/support/guarded.hpp"

namespace hashjit::test {
namespace {

using doctest::Contains;
using spec::canonical_text;
using spec::parse;
using spec::Spec;

const std::string toy = R"(# hashjit-program 1
word_bits = 32
byte_order = "little"
mode = merkle_damgard(block_words=3, length_words=1)
rounds = param("rounds", 3, 1, 50)
iv = param("iv", [1, 0xabc])
digest_bits = 64

def compress(state, block):
    a, b = state
    for t in each_round(rounds):
        a, b = b, rotl(a + block[t % 3], 7) ^ b
    return [a, b]
)";

std::string replaced(std::string text, std::string_view old_text, std::string_view new_text) {
  return text.replace(text.find(old_text), old_text.size(), new_text);
}

std::string abc_digest(const std::string& text) {
  return to_hex(portable_digest(parse(text), bytes_of("abc")));
}

// A program with a block of two words, and the body given.
std::string program_with(unsigned word_bits, size_t state_words, const std::string& body) {
  return "# hashjit-program 1\nword_bits = " + std::to_string(word_bits) +
         "\nbyte_order = \"little\"\nmode = merkle_damgard(block_words=2, length_words=1)\niv = [0] * " +
         std::to_string(state_words) + "\ndigest_bits = 32\ndef compress(state, block):\n" + body;
}

TEST_CASE("a program sets a spec's sizes, and gives Python's digests") {
  const Spec spec = parse(toy);
  CHECK(spec.mode() == spec::Mode::merkle_damgard(12, 4, false));
  CHECK(spec.iv == std::vector<uint64_t>{1, 0xabc});
  CHECK(spec.rounds == 3);
  CHECK(abc_digest(toy) == "fc65b431e46f2ae9");
  CHECK(abc_digest(toy + ",rounds=20") == "78cc9b6b4afac929");
}

TEST_CASE("a last line overrides a program's parameters") {
  const Spec changed = parse(toy + ",rounds=20,iv=1:2");
  CHECK(changed.rounds == 20);
  CHECK(changed.iv == std::vector<uint64_t>{1, 2});
  for (const char* lines : {"\n , IV = 0x1:02 , rounds=20\r\n\n", ",iv=1:2,rounds=5\n,rounds=20"})
    CHECK(same_function(parse(toy + lines), changed));
  CHECK(same_function(parse(toy + ",iv=1:2,rounds=4", 20), changed));
  CHECK(parse(toy + ",name=toy").name == "toy");

  CHECK_THROWS_WITH(parse(toy + ",rounds=4,rounds=5"), "rounds: is given twice");
  CHECK_THROWS_WITH(parse(toy + ",rounds="), "rounds: has no value");
  CHECK_THROWS_WITH(parse(toy + ",iv=[1,2]"), Contains("a list is joined with ':'"));
  CHECK_THROWS_WITH(parse(toy + ",rounds=51"), Contains("50"));
  CHECK_THROWS_WITH(parse(toy + ",round=5"), Contains("did you mean 'rounds'?"));
  CHECK_THROWS_WITH(parse(toy + ",name=sm3"), Contains("another function"));
  CHECK_THROWS_WITH(parse(replaced(toy, R"(param("rounds", 3, 1, 50))", "3"), 5), Contains("'rounds'"));
}

TEST_CASE("a last line that closes a bracket is no override") {
  CHECK(abc_digest(toy + "unused = [1\n,2]") == abc_digest(toy));
  CHECK(canonical_text(parse("base = 'sha256'\nbig_sigma0 = [1, 2\n,3]")) == "sha256,big_sigma0=1:2:3");
}

TEST_CASE("a last line overrides TOML's keys, and the name goes with the function") {
  const Spec spec = parse("base = 'md5'\nrounds = 7\nname = 'seven'\n,rounds=20,digest_bits=8");
  CHECK(canonical_text(spec) == "md5,rounds=20,digest_bits=8");
  CHECK(spec.name.empty());
  CHECK_THROWS_WITH(parse("md5,rounds=7\n,rounds=20"), "rounds: is given twice");
}

TEST_CASE("TOML may start with a program's heading") {
  CHECK(canonical_text(parse("# hashjit-program 1\nbase = 'sha1'\nrounds = 9\n")) == "sha1,rounds=9");
}

TEST_CASE("known answers are checked when every parameter has its default") {
  const std::string right = "known(\"616263\", \"" + abc_digest(toy) + "\")\n";
  const std::string wrong = "known(\"616264\", \"" + abc_digest(toy) + "\")\n";
  CHECK(parse(toy + right).rounds == 3);
  CHECK(parse(toy + wrong + ",rounds=4").rounds == 4);
  CHECK_THROWS_WITH(parse(toy + right + wrong), Contains("line 15"));
  CHECK_THROWS_WITH(parse(toy + wrong + ",rounds=3"), Contains("known answer fails"));
}

TEST_CASE("a program's canonical text and fingerprint never change") {
  CHECK(canonical_text(parse(toy)) ==
        "program:48c2a800747cf5150838729e903e16e2f834c39962ee08d3cc8804703d92dd85");
  CHECK(canonical_text(parse(toy + ",rounds=20,iv=1:2")) ==
        "program:f11f4e2140497a6cecc595ad508171cda03818288c79c0385bea2fb941d046d8");
  CHECK(to_hex(spec::fingerprint(parse(toy))) ==
        "4fc3361b1fbdf799ddd9e4c0cbd8a8b81f40f34a7f878b26c1a869d50c32263b");
  CHECK(to_hex(spec::fingerprint(parse("sm3"))) ==
        "151911c2d0a216a34b6b62900836900ec9a5501371dc5c78584bf09945be459a");
}

TEST_CASE("a program is its tokens and its parameters") {
  const Spec spec = parse(toy);
  for (const std::string& same :
       {toy + "\n# A comment.\n", replaced(toy, "a, b = state", "a,b=state  # both"), "\xef\xbb\xbf" + toy,
        toy + ",rounds=3,iv=01:0xABC,name=mine"}) {
    CHECK(same_function(parse(same), spec));
  }
  for (const std::string& other : {replaced(toy, "7)", "8)"), toy + ",rounds=4", toy + "unused = 0\n"}) {
    CHECK(!same_function(parse(other), spec));
    CHECK(canonical_text(parse(other)) != canonical_text(spec));
  }
  CHECK_THROWS_WITH(parse(canonical_text(spec)), Contains("give the program itself"));
}

TEST_CASE("a program's mode is the one that it names") {
  const std::string sponge =
      replaced(replaced(toy, "compress(state, block)", "permute(state)"), "block[t % 3]", "t");
  const Spec spec = parse(replaced(sponge, "merkle_damgard(block_words=3, length_words=1)",
                                   "sponge(rate_words=1, first_pad=6, last_pad=128)"));
  CHECK(spec.mode() == spec::Mode::sponge(spec.word_size(), 6, 128, spec.big_endian()));
}

// Each operand can be a constant, a rotation or a complement, which the interpreter folds into a step.
template <typename Word>
void check_every_operation() {
  constexpr unsigned bits = 8 * sizeof(Word);
  Random random(bits);
  const Word x = static_cast<Word>(random.next()), y = static_cast<Word>(random.next());
  const std::pair<std::string, Word> operands[] = {{"x", x},
                                                   {"y", y},
                                                   {"word(-77)", Word{0} - 77},
                                                   {"rotr(x, 5)", std::rotr(x, 5)},
                                                   {"~y", ~y},
                                                   {"(x << 9)", x << 9},
                                                   {"(y >> 31)", y >> 31},
                                                   {"bswap(y)", spec::byte_swap(y)},
                                                   {"rotl(~y, 1)", std::rotl(~y, 1)},
                                                   {"~rotr(x, 3)", ~std::rotr(x, 3)}};
  for (const auto& [left, a] : operands) {
    for (const auto& [right, b] : operands) {
      std::string body = "    x, y = block\n    return [";
      for (const char* op : {"+", "-", "&", "|", "^"}) body.append(left).append(op).append(right) += ", ";
      body += left + ", state[7], state[6]]\n";
      CAPTURE(body);
      const Word block[] = {x, y};
      std::array<Word, 8> state = {0, 0, 0, 0, 0, 0, 6, 7};
      spec::compress(parse(program_with(bits, state.size(), body)), reinterpret_cast<uint8_t*>(state.data()),
                     reinterpret_cast<const uint8_t*>(block), 1);
      CHECK(state == std::array<Word, 8>{a + b, a - b, a & b, a | b, a ^ b, a, 7, 6});
    }
  }
}

TEST_CASE("the interpreter computes every operation on every kind of operand") {
  check_every_operation<uint32_t>();
  check_every_operation<uint64_t>();
}

TEST_CASE("a program may hold 2,048 words at once, and no more") {
  const auto holding = [](size_t count) {
    return program_with(
        64, 1,
        "    w = [block[0] + i for i in range(1, " + std::to_string(count + 1) +
            ")]\n    total = w[0]\n    for x in w[1:]:\n        total += x\n    return [total]\n");
  };
  const uint64_t block[] = {10, 0};
  uint64_t state = 0;
  spec::compress(parse(holding(2048)), reinterpret_cast<uint8_t*>(&state),
                 reinterpret_cast<const uint8_t*>(block), 1);
  CHECK(state == 2048 * 10 + 2048 * 2049 / 2);
  CHECK_THROWS_WITH(parse(holding(2049)), Contains("holds more than 2048 words at once"));
}

TEST_CASE("the interpreter's lanes give what it gives for each job alone") {
  Random random(20);
  const std::string swaps = "    return [bswap(block[0]) - state[0], (block[1] << 3) | ~state[1] >> 5]\n";
  for (const std::string& text :
       {program_with(32, 2, swaps), program_with(64, 2, swaps), std::string("sha512,rounds=30"),
        std::string("blake3,rounds=2"), std::string("shake128,rounds=3")}) {
    CAPTURE(text);
    const Spec spec = parse(text);
    REQUIRE(spec.interpreter->gains_by_lanes(spec::Interpreter::lanes));
    for (size_t count = 1; count <= spec::Interpreter::lanes; ++count) {
      std::list<Guarded> buffers;
      std::vector<spec::Interpreter::Job> jobs;
      std::vector<Bytes> expected;
      while (jobs.size() < count) {
        const size_t blocks = random.between(0, 3);
        Bytes& state = expected.emplace_back(random.bytes(spec.state_size()));
        jobs.push_back({buffers.emplace_back(state).data(),
                        buffers.emplace_back(random.bytes(blocks * spec.block_size())).data(), blocks});
        spec::compress(spec, state.data(), jobs.back().blocks, blocks);
      }
      spec.interpreter->compress(jobs);
      for (size_t i = 0; i < count; ++i)
        CHECK(to_hex({jobs[i].state, spec.state_size()}) == to_hex(expected[i]));
    }
  }
}

TEST_CASE("the interpreter stays within its buffers") {
  const Spec spec = parse(toy);
  Random random(19);
  for (size_t size = 0; size < 50; ++size) {
    const Bytes message = random.bytes(size);
    const Guarded guarded(message), out(spec.digest_size());
    spec::digest(spec, guarded.bytes(), out.data());
    CHECK(to_hex(out.bytes()) == to_hex(portable_digest(spec, message)));
  }
}

}  // namespace
}  // namespace hashjit::test
