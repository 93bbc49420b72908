// What the compiler finds in a program's plain formulas, however they are spelled.
#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <string>

#include "codegen/analysis/compression.hpp"
#include "codegen/compile.hpp"
#include "codegen/passes/formulas.hpp"
#include "codegen/passes/passes.hpp"
#include "spec/portable.hpp"
#include "tests/codegen/interpret.hpp"
#include "tests/support/bytes.hpp"

namespace {

using namespace hashjit;
using namespace hashjit::codegen;
using Holes = std::map<std::string, std::string>;

std::string filled(std::string text, Holes holes, const Holes& usual) {
  holes.insert(usual.begin(), usual.end());
  for (size_t open = 0; (open = text.find('{')) != std::string::npos;) {
    const size_t close = text.find('}', open);
    text.replace(open, close + 1 - open, holes.at(text.substr(open + 1, close - open - 1)));
  }
  return text;
}

constexpr const char* heading = R"(# hashjit-program 1
word_bits = 32
byte_order = "{order}"
mode = merkle_damgard(block_words={block}, length_words=2)
digest_bits = 128
K = root_fractions(3, 80)
def s0(x): return rotr(x, 7) ^ rotr(x, 18) ^ (x >> 3)
def s1(x): return rotr(x, 17) ^ rotr(x, 19) ^ (x >> 10)
)";

spec::Spec sha256_with(const Holes& holes) {
  return spec::parse(filled(std::string(heading) + R"(iv = root_fractions(2, 8)
def compress(state, w):
    for t in range({block}, {ahead}):
        w.append({word})
    a, b, c, d, e, f, g, h = state
    for t in {loop}({rounds}):
        {before}
        t1 = {t1}
        t2 = ({S0}) + ({maj})
        new_e = d + t1
        a, b, c, d, e, f, g, h = {a}, a, b, c, new_e, e, f, g
    v = [a, b, c, d, e, f, g, h]
    return [{result} for i in range(8)]
)",
                            holes,
                            {{"order", "big"},
                             {"block", "16"},
                             {"rounds", "64"},
                             {"ahead", "{rounds}"},
                             {"loop", "each_round"},
                             {"word", "s1(w[t - 2]) + w[t - 7] + s0(w[t - 15]) + w[t - 16]"},
                             {"before", "unused = 0"},
                             {"t1", "h + ({S1}) + ({ch}) + K[t] + {w}"},
                             {"w", "w[t]"},
                             {"S0", "rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)"},
                             {"S1", "rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)"},
                             {"ch", "(e & f) ^ (~e & g)"},
                             {"maj", "(a & b) ^ (a & c) ^ (b & c)"},
                             {"a", "t1 + t2"},
                             {"result", "state[i] + v[i]"}}));
}

spec::Spec sha1_with(const Holes& holes) {
  return spec::parse(filled(std::string(heading) + R"(iv = root_fractions(2, 5)
def compress(state, w):
    for t in range({block}, {rounds}):
        w.append({word})
    a, b, c, d, e = state
    for t in each_round({rounds}):
        f = {ch} if {first} else {maj} if 40 <= t < 60 else d ^ c ^ b
        a, b, c, d, e = {sum}, a, rotr(b, 2), c, d
    v = [a, b, c, d, e]
    return [{result} for i in range(5)]
)",
                            holes,
                            {{"order", "big"},
                             {"block", "16"},
                             {"rounds", "80"},
                             {"word", "rotl(w[t - 3] ^ w[t - 8] ^ w[t - 14] ^ w[t - 16], 1)"},
                             {"first", "t < 20"},
                             {"ch", "(b & c) | (~b & d)"},
                             {"maj", "(b & c) | (b & d) | (c & d)"},
                             {"sum", "rotl(a, 5) + f + e + K[t // 20] + w[t]"},
                             {"result", "state[i] + v[i]"}}));
}

size_t count_of(const Graph& graph, Op op) { return std::ranges::count(graph.nodes, op, &Node::op); }

// Runs the IR of each plan on two blocks, on both architectures, beside the portable code.
void check_plans(const spec::Spec& spec, std::initializer_list<Units> forms) {
  test::Random random(1);
  const std::vector<uint8_t> state = random.bytes(spec.state_size()),
                             blocks = random.bytes(2 * spec.block_size());
  std::vector<uint8_t> expected = state;
  spec::compress(spec, expected.data(), blocks.data(), 2);
  for (const Target& target : {full_target(Arch::x86_64), full_target(Arch::aarch64)}) {
    for (const Units units : forms) {
      std::vector<uint8_t> found(state.size());
      interpret(lower(spec, Shape::blocks(), {.units = units}, target),
                {state.data(), blocks.data(), nullptr, found.data()}, 2);
      CHECK(found == expected);
    }
  }
}

void check_standard(const spec::Spec& spec, ShaKind kind) {
  const auto found = compression_of(spec);
  INFO(found->near_miss);
  REQUIRE(found->has_standard_schedule());
  CHECK(found->sha.value().kind == kind);
  CHECK(found->sha.value().feeds_forward);
  check_plans(spec, {Units::words, Units::hardware, Units::hardware_packed});
}

TEST_CASE("SHA-256 is found in any spelling") {
  for (const Holes& holes : std::vector<Holes>{
           {},
           {{"ch", "g ^ (e & (f ^ g))"}, {"maj", "(a & b) | (c & (a | b))"}},
           {{"ch", "(e & f) + (~e & g)"}, {"maj", "(a & b) + (c & (a ^ b))"}},
           {{"t1", "(e & f) + w[t] + h + (g & ~e) + ({S1}) + K[t]"}},
           {{"maj", "b ^ ((a ^ b) & (b ^ c))"}, {"t1", "(K[t] + w[t]) + ({ch}) + ({S1}) + h"}},
           {{"maj", "(a & b) + (a & c) + (b & c) - (a & b & c) - (a & b & c)"}},
           {{"a", "new_e - d + t2"}},
           {{"S1", "rotr(rotr(rotr(e, 14) ^ e, 5) ^ e, 6)"},
            {"S0", "rotl(a, 10) ^ rotl(a, 30) ^ rotl(a, 19)"}},
           {{"S1", "(e >> 6 | e << 26) ^ ((e >> 11) + (e << 21)) ^ (e << 7 ^ e >> 25)"}},
           {{"S0", "a >> 2 ^ a >> 13 ^ a >> 22 ^ a << 30 ^ a << 19 ^ a << 10"}},
           {{"word",
             "w[t - 16] + (rotr(rotr(w[t - 15], 11) ^ w[t - 15], 7) ^ w[t - 15] >> 3) + s1(w[t - 2]) + w[t - "
             "7]"}},
           {{"ahead", "16"},
            {"before",
             "if t >= 16: w[t % 16] += s1(w[(t - 2) % 16]) + w[(t - 7) % 16] + s0(w[(t - 15) % 16])"},
            {"w", "w[t % 16]"}},
           {{"order", "little"}},
           {{"S1", "rotr(e, 6) ^ ((e >> 11 | e << 21) & 0xffffffff) ^ rotr(e, 25)"}},
           {{"word", "(s1(w[t - 2]) + w[t - 7] + s0(w[t - 15]) + w[t - 16]) & 0xffffffff"}},
           {{"loop", "range"}},
           {{"result", "[state[i] + v[i] for _ in each_round(1)][0]"}},
           {{"rounds", "1"}},
           {{"rounds", "17"}},
           {{"rounds", "18"}}}) {
    INFO((holes.empty() ? "as the standard" : holes.begin()->second));
    check_standard(sha256_with(holes), ShaKind::sha256);
  }
}

TEST_CASE("SHA-1 is found in any spelling, and with its functions in any order") {
  for (const Holes& holes :
       std::vector<Holes>{{},
                          {{"ch", "d ^ (b & (c ^ d))"}, {"maj", "(b & c) + (d & (b ^ c))"}},
                          {{"sum", "w[t] + K[t] + e + f + (a << 5 | a >> 27)"}},
                          {{"first", "t % 8 < 4"}},
                          {{"rounds", "3"}},
                          {{"rounds", "6"}},
                          {{"rounds", "79"}}}) {
    INFO((holes.empty() ? "as the standard" : holes.begin()->second));
    check_standard(sha1_with(holes), ShaKind::sha1);
  }
}

TEST_CASE("SHA's rounds are found under any schedule and any ending") {
  for (const Holes& holes :
       std::vector<Holes>{{{"word", "w[t - 1] + s0(w[t - 9])"}},
                          {{"word", "w[t - 16] ^ w[t - 14] ^ w[t - 8] ^ w[t - 3]"}},
                          {{"block", "7"}, {"word", "w[t - 7] - rotl(w[t - 5], 3)"}},
                          {{"w", "w[5 * t % 16]"}, {"sum", "rotl(a, 5) + f + e + w[t % 3] + w[7]"}},
                          {{"result", "state[i] ^ v[i]"}},
                          {{"result", "v[4 - i]"}, {"rounds", "22"}}}) {
    INFO(holes.begin()->second);
    for (const spec::Spec& spec : {sha256_with(holes), sha1_with(holes)}) {
      REQUIRE(compression_of(spec)->sha.has_value());
      check_plans(spec, {Units::hardware_packed});
    }
  }
}

TEST_CASE("words that only the ending takes still follow the program's own rule") {
  const Holes holes = {
      {"rounds", "16"}, {"ahead", "24"}, {"word", "w[t - 5] + w[t - 16]"}, {"result", "v[i] ^ w[16 + i]"}};
  const spec::Spec spec = sha256_with(holes);
  CHECK(compression_of(spec)->sha.has_value());
  CHECK(!compression_of(spec)->has_standard_schedule());
  check_plans(spec, {Units::hardware_packed});
}

TEST_CASE("a long run of xors keeps few words waiting") {
  const spec::Spec spec = spec::parse(filled(std::string(heading) + R"(iv = [1, 2, 3, 4]
def compress(state, w):
    a, b, c, x = state
    for t in range(3000):
        a = rotl(a, 1) + w[t % 16]
        x = x ^ a
    return [a, b, c, x]
)",
                                             {}, {{"order", "big"}, {"block", "16"}}));
  CHECK(compile(spec, Shape::blocks(), {.width = 16}, full_target(Arch::x86_64)).frame_size < 4096);
}

TEST_CASE("a near miss names its round and its cause") {
  const auto miss = [](const spec::Spec& spec) {
    CHECK(!compression_of(spec)->sha.has_value());
    return compression_of(spec)->near_miss;
  };
  CHECK(miss(sha256_with({{"S1", "rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 26 if t == 40 else 25)"}})) ==
        "round 40 lacks SHA-256's Sigma1(e)");
  CHECK(miss(sha256_with({{"ch", "e ^ f if t == 37 else g ^ (e & (f ^ g))"}, {"loop", "range"}})) ==
        "round 37 lacks SHA-256's Ch(e, f, g)");
  CHECK(miss(sha256_with({{"ch", "(e & f) ^ (e & g)"}})) == "round 0 lacks SHA-256's Ch(e, f, g)");
  CHECK(miss(sha256_with({{"maj", "(a & b) + (a & c) + (b & c)"}})) ==
        "round 0 lacks SHA-256's Maj(a, b, c)");
  CHECK(miss(sha256_with({{"S0", "rotr(a, 2) ^ rotr(a, 13) ^ (a >> 22)"}})) ==
        "round 0 lacks SHA-256's Sigma0(a)");
  CHECK(miss(sha256_with({{"a", "t1 + t2 + (1 if t == 63 else 0)"}})) ==
        "round 63 doesn't add its terms up as SHA-256 does");
  CHECK(miss(sha256_with({{"w", "(w[t] ^ b)"}})) == "round 0 doesn't add its terms up as SHA-256 does");
  CHECK(miss(sha1_with({{"sum", "rotl(a, 6) + f + e + w[t]"}})) == "round 0 lacks SHA-1's rotl(a, 5)");
  CHECK(miss(sha1_with({{"first", "t < 18"}})) == "round 18 lacks SHA-1's f(b, c, d)");
  for (const char* other : {"ripemd160", "ripemd256", "sm3", "md5"}) CHECK(miss(spec::parse(other)).empty());
}

TEST_CASE("middle rounds fit the SHA instructions, with or without the feed-forward") {
  for (const std::string start : {"sha256,first_round=13", "sha512,first_round=40", "sha1,first_round=12"}) {
    for (const bool feeds_forward : {true, false}) {
      CAPTURE(start);
      const std::string text = start + ",rounds=30,feed_forward=" + (feeds_forward ? "1" : "0");
      const ShaRounds sha = compression_of(spec::parse(text))->sha.value_or(ShaRounds{});
      CHECK(sha.rounds.size() == 30);
      CHECK(sha.feeds_forward == feeds_forward);
    }
  }
}

TEST_CASE("plain formulas fuse into sigmas and logic of three inputs") {
  const Graph sha256 = compression_of(sha256_with({}))->graph;
  CHECK(count_of(sha256, Op::sigma) == 2 * 64 + 2 * 48);
  CHECK(count_of(sha256, Op::logic) == 2 * 64);
  CHECK(count_of(sha256, Op::rotr) + count_of(sha256, Op::shr) == 0);
  CHECK(count_of(compression_of(spec::parse("md5"))->graph, Op::logic) == 64);

  // The newest of four words joins last, wherever it was written.
  const auto sha1 = compression_of(sha1_with({}));
  CHECK(count_of(sha1->graph, Op::logic) == 80 + 2 * 64);
  const Node& mixed = sha1->graph.nodes[sha1->graph.nodes[sha1->schedule.words[79]].args[0]];
  CHECK(mixed.arity() == 2);
  CHECK(mixed.args[1] == sha1->schedule.words[76]);
}

TEST_CASE("any recurrence is found whole, and computed a register at a time") {
  for (const char* word :
       {"w[t - 1] + s0(w[t - 6])", "s1(w[t - 2]) - w[t - 5]", "w[t - 4] - s1(w[t - 3])",
        "rotl(w[t - 3] ^ w[t - 6], 5) ^ w[t - 4]", "s0(w[t - 1]) ^ bswap(w[t - 6])",
        "(w[t - 1] & w[t - 2]) ^ w[t - 6]", "w[t - 2] ^ rotr(w[t - 3], 16) ^ w[t - 5]",
        "~w[t - 2] + w[t - 6]", "(w[t - 3] ^ K[t]) + w[t - 6] + t", "w[t - 4] | w[t - 6] << 1"}) {
    for (const char* block : {"6", "16"}) {
      INFO(std::string(word), " in blocks of ", std::string(block));
      const spec::Spec spec =
          sha256_with({{"word", word}, {"block", block}, {"ch", "e ^ f"}, {"rounds", "45"}});
      CHECK(compression_of(spec)->schedule.words.size() == 45);
      check_plans(spec, {Units::words, Units::stitched});
    }
  }
  CHECK(compression_of(spec::parse("sm3"))->schedule.words.size() == 68);
  CHECK(!compression_of(spec::parse("md4"))->has_schedule);
}

TEST_CASE("every truth table has a formula that needs no special instruction") {
  for (unsigned table = 1; table < 255; ++table) {
    if (std::ranges::count(logic_inputs, table) != 0) continue;
    INFO(table);
    CHECK(std::ranges::any_of(formulas_for(table), [](const Formula& formula) {
      return formula.text.find_first_of("?>+-") == std::string::npos && formula.text.size() <= 11;
    }));
  }
}

}  // namespace
