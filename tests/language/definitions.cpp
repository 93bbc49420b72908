// What a valid program defines: its graph, rounds, traces, mode, parameters and tokens.
#include <algorithm>
#include <array>

#include "tests/language/support.hpp"

namespace hashjit::test {
namespace {

using spec::define;
using spec::Primitive;
using spec::WordId;
using spec::WordOp;

// A node as a formula, whose inputs are i0, i1 and so on.
std::string formula(const Primitive& primitive, WordId id) {
  constexpr std::array names = {"i",   "",    "add", "sub", "and",  "or",
                                "xor", "not", "shl", "shr", "rotr", "bswap"};
  const spec::WordNode& node = primitive.nodes.at(id);
  const std::string name = names.at(static_cast<size_t>(node.op)), value = std::to_string(node.value);
  if (operand_count(node.op) == 0) return name + value;
  REQUIRE(std::max(node.x, node.y) < id);
  const std::string second = operand_count(node.op) == 2 ? "," + formula(primitive, node.y)
                             : node.value != 0           ? "," + value
                                                         : "";
  return name + "(" + formula(primitive, node.x) + second + ")";
}

std::string formulas(const Primitive& primitive, const std::vector<WordId>& ids) {
  std::string text;
  for (const WordId id : ids) text += (text.empty() ? "" : " ") + formula(primitive, id);
  return text;
}

Primitive primitive_of(const std::string& body) { return define(compress_with(body)).primitive; }

std::string traced(const std::string& body) {
  const Primitive primitive = primitive_of(body);
  std::string text;
  for (const spec::TracedRound& round : primitive.traced) {
    text += "[" + formulas(primitive, round.schedule) + ": " + formulas(primitive, round.variables) + "]";
  }
  return text;
}

}  // namespace

TEST_CASE("the graph is what the program wrote, less constants and operations that do nothing") {
  const std::initializer_list<std::pair<std::string, std::string>> cases = {
      {"a + b - w[0] & w[1] ^ w[2] | ~w[3]", "or(xor(and(sub(add(i0,i1),i2),i3),i4),not(i5))"},
      {"bswap(a << 3 >> 31)", "bswap(shr(shl(i0,3),31))"},
      {"rotl(a, 5) + rotr(a, -1) + rotr(a, (1 << 100) + 33)", "add(add(rotr(i0,27),rotr(i0,31)),rotr(i0,1))"},
      {"a + -1", "add(i0,4294967295)"},
      {"(1 << 40) + 5 - a", "sub(5,i0)"},
      {"0 - a", "sub(0,i0)"},
      {"a & 0", "and(i0,0)"},
      {"a + 1 + 2", "add(add(i0,1),2)"},
      {"0 | (0 ^ (0 + rotl(a << 0 >> 0, 32) - 0 + (1 << 32)) ^ word(0)) | 0", "i0"},
      {"0 or word(a)", "i0"},
      {"word(1) - 2", "4294967295"},
      {"(word(-1) + 3) >> 1", "1"},
      {"(word(0xf0000001) << 4 >> 4 | 6) & 13 ^ 3", "6"},
      {"~word(1)", "4294967294"},
      {"rotr(1, 1) + rotl(0x80000001, 1)", "2147483651"},
      {"bswap(0x01000000)", "1"},
      {"-2", "4294967294"},
  };
  for (const auto& [expression, expected] : cases) {
    const Primitive primitive = primitive_of("a = " + expression);
    CHECK(formula(primitive, primitive.outputs[0]) == expected);
  }
  const auto wide =
      define(program_with("word_bits = 64\niv = [bswap(1), rotl(3, 63), ~word(0) >> 1, word(-1) + 2]"));
  CHECK(wide.iv == std::vector<uint64_t>{1ULL << 56, (1ULL << 63) + 1, (1ULL << 63) - 1, 1});
}

TEST_CASE("dead nodes go, inputs stay, and what is computed twice is there twice") {
  const Primitive primitive = primitive_of("unused = (a ^ 5) + w[3]\na, b = a + b, a + b");
  REQUIRE(primitive.nodes.size() == 8);
  CHECK(formulas(primitive, {0, 1, 2, 3, 4, 5}) == "i0 i1 i2 i3 i4 i5");
  CHECK(primitive.outputs == std::vector<WordId>{6, 7});
  CHECK(formulas(primitive, primitive.outputs) == "add(i0,i1) add(i0,i1)");
}

TEST_CASE("a pass of each_round is a round if it works on the state") {
  const std::initializer_list<std::pair<std::string, unsigned>> cases = {
      {"for t in range(5): a += b", 1},
      {"for t in each_round(5): a += b", 5},
      {"for t in each_round(5): w[0] += w[1]\nfor t in each_round(3): a += w[0]", 3},
      {"for t in each_round(6):\n if t % 2: a += b", 3},
      {"for t in each_round(2):\n for u in each_round(3): a += b\n b += a", 6},
      {"for t in each_round(2):\n for u in each_round(3): w[0] += 1\n b += w[0]", 2},
      {"a = [a + t for t in each_round(1, 5)][3]", 4},
      {"def f(x):\n for t in each_round(9):\n  x += b\n  if t == 2: return x\na = f(f(a))", 6},
  };
  for (const auto& [body, rounds] : cases) {
    const Primitive primitive = primitive_of(body);
    CHECK(primitive.rounds == rounds);
    CHECK(primitive.traced.size() == rounds);
  }
  std::vector<uint32_t> rounds;
  for (const auto& node : primitive_of("a = ~a\nfor t in each_round(2): a = ~a + b\na = ~a").nodes)
    rounds.push_back(node.round);
  CHECK(rounds == std::vector<uint32_t>{0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 2});
}

TEST_CASE("a trace shows the message words that a round takes, and the variables that it carries") {
  const std::string first = "[i2: i1 add(i0,i2)]";
  CHECK(traced("for t in each_round(1):\n new = a + w[t]\n a, b = b, new") == first);
  CHECK(traced("new = a\nfor t in each_round(1):\n new = a + w[t]\n a, b = b, new") == first);
  CHECK(traced("v = state\nfor t in each_round(1): v[0], v[1] = v[1], v[0] + w[t]\na, b = v") == first);
  CHECK(traced("v = [a, b]\nfor t in each_round(1): v.append(v[-2] + w[t])\na, b = v[-2:]") == first);
  CHECK(traced("v = [[a], [b]]\ndef f(): v[:] = v[1], [v[0][0] + w[0]]\nfor t in each_round(1): f()\n[a], "
               "[b] = v") == first);
  CHECK(traced("a += w[0]\na, b = b, a") == first);
  CHECK(traced("s = [0]\nfor t in each_round(1):\n s[0] = ~a\n a, b = b, ~s[0]") == "[: i1 not(not(i0))]");
  CHECK(traced("for t in each_round(1): a += (w[1] ^ w[2]) + 7") ==
        "[xor(i3,i4): add(i0,add(xor(i3,i4),7))]");
  CHECK(traced("c = 9\nfor t in each_round(2): b, c = ~b, c - 1 if t == 0 else b\na = c") ==
        "[: not(i1) 8][: not(not(i1)) not(i1)]");
}

TEST_CASE("the catalogue's traces show the standards' variables") {
  struct Case {
    std::string name;
    size_t schedule, variables;
  };
  for (const Case& c : {Case{"md4", 1, 4},
                        {"md5", 1, 4},
                        {"ripemd", 2, 10},
                        {"sha1", 1, 5},
                        {"sha256", 1, 8},
                        {"sm3", 2, 8}}) {
    CAPTURE(c.name);
    const Primitive primitive = define(catalogue_program(c.name)).primitive;
    CHECK(std::ranges::all_of(primitive.traced, [&](const spec::TracedRound& round) {
      return round.schedule.size() == c.schedule && round.variables.size() == c.variables;
    }));
  }
  const Primitive sha256 = define(catalogue_program("sha256")).primitive;
  const std::vector<WordId>& v = sha256.traced[0].variables;
  CHECK(formulas(sha256, {v[1], v[2], v[3], v[5], v[6], v[7]}) == "i0 i1 i2 i4 i5 i6");
  CHECK(formulas(sha256, sha256.traced[3].schedule) == "i11");
}

TEST_CASE("each mode's function gets its own inputs") {
  using Kind = spec::ModeCall::Kind;
  const auto plain = define(program_with("byte_order = 'lit' \"tle\"\nknown('6A', '0b')"));
  CHECK((plain.mode.kind == Kind::merkle_damgard && plain.mode.block_words == 4 &&
         plain.mode.length_words == 1));
  CHECK((!plain.big_endian && plain.digest_bits == 64 && plain.primitive.extra_words == 0));
  REQUIRE(plain.known.size() == 1);
  CHECK((plain.known[0].message == std::vector<uint8_t>{0x6a} &&
         plain.known[0].digest == std::vector<uint8_t>{0x0b}));

  const auto haifa = define(
      program_with("mode = haifa(block_words=3)\ndef compress(s, w, low, high, last): return low, last"));
  CHECK((haifa.mode.kind == Kind::haifa && haifa.big_endian && haifa.primitive.extra_words == 3));
  CHECK(formulas(haifa.primitive, haifa.primitive.outputs) == "i5 i7");

  const auto sponge =
      define(program_with("digest_bits = 512\nmode = sponge(last_pad=0x80, rate_words=1, first_pad=6)\ndef "
                          "permute(s): return s[::-1]"));
  CHECK((sponge.mode.kind == Kind::sponge && sponge.mode.block_words == 1 &&
         sponge.primitive.block_words == 0));
  CHECK((sponge.mode.first_pad == 6 && sponge.mode.last_pad == 0x80));
  CHECK(formulas(sponge.primitive, sponge.primitive.outputs) == "i1 i0");

  const auto tree =
      define(program_with("iv = [0] * 8\nmode = blake3_tree()\ndef compress(s, w, low, high, length, flags): "
                          "return w[1:] + [flags]"));
  CHECK((tree.mode.kind == Kind::blake3_tree && tree.mode.block_words == 16 &&
         tree.primitive.extra_words == 4));
  CHECK(formula(tree.primitive, tree.primitive.outputs.at(15)) == "i27");
}

TEST_CASE("keys override parameters") {
  const std::string text =
      program_with("rounds = param('rounds', 4, -2, 1024)\niv = param('iv', [1, word(2)]) + [rounds]");
  const auto spelled = [&](const std::vector<spec::Setting>& overrides) {
    std::string all;
    for (const spec::Parameter& p : define(text, overrides).parameters)
      all += p.key + (p.is_default ? "=" : ":=") + p.value + " ";
    return all;
  };
  CHECK(spelled({}) == "iv=00000001:00000002 rounds=4 ");
  CHECK(spelled({{"rounds", "04"}, {"iv", "0x1:02"}}) == spelled({}));
  CHECK(spelled({{"rounds", "0x1f"}}) == spelled({{"rounds", "31"}}));
  const std::vector<spec::Setting> changed = {{"rounds", "-2"}, {"iv", "FFFFFFFF:a"}};
  CHECK(spelled(changed) == "iv:=ffffffff:0000000a rounds:=-2 ");
  CHECK(define(text, changed).iv == std::vector<uint64_t>{0xffffffff, 10, 0xfffffffe});

  CHECK(refusal(text, {{"rounds", "1025"}}) == "rounds: '1025' is not a number from -2 to 1024");
  CHECK(refusal(text, {{"rounds", "1f"}}) == "rounds: '1f' is not a number from -2 to 1024");
  CHECK(refusal(text, {{"rounds", ""}}) == "rounds: has no value");
  CHECK(refusal(text, {{"rounds", "1"}, {"rounds", "1"}}) == "rounds: is given twice");
  CHECK(refusal(text, {{"iv", "1:g"}}) == "iv: 'g' is not a hex word");
  CHECK(refusal(text, {{"iv", "1:100000000"}}) == "iv: '100000000' doesn't fit in 32 bits");
  CHECK(refusal(text, {{"iv", "1"}}) == "iv: takes exactly 2 words, and the list has 1");
  CHECK(refusal(text, {{"round", "1"}}) ==
        "unknown key 'round'; the program's keys are iv, rounds; did you mean 'rounds'?");
  CHECK(refusal(program_with(""), {{"x", "1"}}) == "unknown key 'x'; the program has no keys");
  check_refused(
      program_with,
      {
          {"x = param('n', 9, 1, 8)", "the default of 'n' is 9, which is not from 1 to 8"},
          {"x = param('n', [-1])", "holds -1, which is not a word of 32 bits"},
          {"x = param('n', [1, 9], 1, 8)", "the default of 'n' is 9, which is not from 1 to 8"},
          {"x = param('n', [1, 2], 3)", "the least length of 'n' is from 1 to its default's 2, not 3"},
          {"x = param('n', 1)", "param takes a key and a list, or"},
          {"x = param('N', [1])", "a key is a lower-case letter"},
          {"x = param('n', [1]) + param('n', [1])", "already has a parameter 'n'"},
      });
}

// Proofs and saved states depend on this format. It must never change.
TEST_CASE("a program's tokens keep its blocks and lose its layout") {
  const std::string start =
      "# hashjit-program 1\n"
      "word_bits = 32\n"
      "byte_order = \"big\"\n"
      "mode = merkle_damgard ( block_words = 4 , length_words = 1 )\n"
      "iv = [ 1 , 2 ]\n"
      "digest_bits = 64\n"
      "def compress ( state , w ) : return state\n";
  const std::string pinned =
      start + "for i in iv :\n\tif i <= 0X1_f :\n\t\tx = 'a b'\n\ti <<= - 1 + 2 ; y = [ i , ]\nz = 1\n";
  const auto tokens = [](const std::string& rest) { return define(program_with(rest)).tokens; };
  CHECK(tokens("for i in iv:\n if i<=0X1_f:\n  x='a b'\n i<<=-1+2;y=[i,]\nz=1") == pinned);
  CHECK(tokens("\r\n# é\r\nfor i in iv:  # note\r\n\tif i <= \\\r\n0X1_f:\r\n\r\n\t\t x = 'a b'\r\n"
               "\ti <<= -1 + 2; y = [\r\n  i,  # note\r\n]\r\nz = 1  \r\n  ") == pinned);
  CHECK(tokens("for i in iv:\n if i<=0X1_f:\n  x='a b'\n i<<=-1+2;y=[i,]\n z=1") != pinned);
  CHECK(define("\xef\xbb\xbf" + pinned).tokens == pinned);
}

}  // namespace hashjit::test
