// Avalanche statistics against cases whose answer is known.
#include <doctest/doctest.h>

#include <cmath>
#include <cstddef>
#include <hashjit/lab.hpp>

#include "engine/lab/flips.hpp"
#include "engine/lab/statistics.hpp"
#include "tests/support/bytes.hpp"

namespace hashjit {
namespace {

Diffusion measure(const std::string& spec, uint64_t samples, const Options& options = {}, uint64_t seed = 0) {
  const unsigned rounds = spec::parse(spec).rounds;
  return avalanche(spec, {.first_rounds = rounds, .samples = samples, .seed = seed, .flips = true}, options)
      .counts.at(0);
}

// A bit at a time, on the portable implementation.
std::vector<uint32_t> plain_flips(const spec::Spec& spec, size_t samples) {
  const size_t size = spec.block_size();
  const auto output = [&](const uint8_t* block) {
    Bytes state(spec.state_size());
    spec::initial_state(spec, state.data());
    spec::compress(spec, state.data(), block, 1);
    return state;
  };
  std::vector<uint32_t> flips(8 * size * spec.digest_bits);
  for (size_t sample = 0; sample < samples; ++sample) {
    Bytes block(size);
    engine::sample_block(0, sample, block);
    const Bytes plain = output(block.data());
    uint32_t* cell = flips.data();
    for (size_t i = 0; i < 8 * size; ++i) {
      block[i / 8] ^= 0x80 >> (i % 8);
      const Bytes changed = output(block.data());
      block[i / 8] ^= 0x80 >> (i % 8);
      const uint8_t* a = plain.data();
      const uint8_t* b = changed.data();
      for (size_t j = 0; j < spec.digest_bits; ++j) *cell++ += ((a[j / 8] ^ b[j / 8]) >> (7 - (j % 8))) & 1;
    }
  }
  return flips;
}

TEST_CASE("every cell's count is what a plain count gives") {
  for (const char* text : {"sha256,rounds=17", "sha512/131,rounds=19", "sha1,rounds=21", "md5,rounds=18",
                           "ripemd320,rounds=17"}) {
    INFO(text);
    CHECK(measure(text, 29).flips == plain_flips(spec::parse(text), 29));
  }
}

TEST_CASE("backends, lanes and threads don't change the counts, and the seed does") {
  const std::string text = "sha256,rounds=15,digest_bits=33";
  const auto expected = plain_flips(spec::parse(text), 500);
  for (const std::string& backend : backends()) {
    INFO(backend);
    CHECK(measure(text, 500, {.backend = backend, .threads = 3}).flips == expected);
  }
  CHECK(measure(text, 500, {.lanes = 1}).flips == expected);
  CHECK(measure(text, 500, {}, uint64_t{1} << 32).flips != expected);
}

TEST_CASE("a range of input bits gives those rows of the whole") {
  const std::vector<uint32_t> whole = measure("md5,rounds=18", 29).flips;
  const Sweep sweep = {
      .first_rounds = 18, .samples = 29, .flips = true, .first_input_bit = 477, .input_bits = 5};
  const Diffusion part = avalanche("md5,rounds=18", sweep).counts.at(0);
  CHECK(part.flips == std::vector(&whole[477 * 128], &whole[482 * 128]));
  CHECK((part.input_bits == 5 && part.worst_input_bit >= 477 && part.worst_input_bit < 482));
}

TEST_CASE("a given difference is xored in whole") {
  Bytes difference(64);
  difference[0] = 0x81;
  difference[63] = 0x10;
  const spec::Spec spec = spec::parse("md5,rounds=18");
  std::vector<uint32_t> expected(128);
  for (size_t sample = 0; sample < 300; ++sample) {
    Bytes block(64), plain(16);
    engine::sample_block(0, sample, block);
    spec::initial_state(spec, plain.data());
    Bytes changed = plain;
    spec::compress(spec, plain.data(), block.data(), 1);
    for (size_t i = 0; i < 64; ++i) block[i] ^= difference[i];
    spec::compress(spec, changed.data(), block.data(), 1);
    for (size_t j = 0; j < 128; ++j) expected[j] += ((plain[j / 8] ^ changed[j / 8]) >> (7 - (j % 8))) & 1;
  }
  const Sweep sweep = {.first_rounds = 18, .samples = 300, .flips = true, .difference = difference};
  CHECK(avalanche("md5,rounds=18", sweep).counts.at(0).flips == expected);
}

// Counts a sweep's flips and matches a pair at a time, on the portable implementation.
Diffusion plain_differential(const spec::Spec& spec, const Sweep& sweep) {
  Diffusion plain{{}, std::vector<uint32_t>(spec.digest_bits)};
  const size_t size = spec.block_size(), own_size = spec.state_size() - spec.mode().mode_bytes();
  for (size_t sample = 0; sample < sweep.samples; ++sample) {
    Bytes first(size + spec.state_size());
    spec::initial_state(spec, &first[size]);
    std::ranges::copy(sweep.state, &first[size]);
    engine::sample_block(sweep.seed, sample, {first.data(), size + (sweep.random_states ? own_size : 0)});
    Bytes second = first;
    for (size_t i = 0; i < sweep.difference.size(); ++i) second[i] ^= sweep.difference[i];
    for (size_t i = 0; i < sweep.state_difference.size(); ++i) second[size + i] ^= sweep.state_difference[i];
    for (Bytes* input : {&first, &second}) spec::compress(spec, &(*input)[size], input->data(), 1);
    const auto change = [&](size_t at) { return first[size + at] ^ second[size + at]; };
    for (size_t j = 0; j < spec.digest_bits; ++j) plain.flips[j] += (change(j / 8) >> (7 - (j % 8))) & 1;
    int misses = 0;
    for (size_t i = 0; i < sweep.mask.size(); ++i) misses |= (change(i) ^ sweep.expected[i]) & sweep.mask[i];
    plain.matches += misses == 0 ? 1 : 0;
  }
  return plain;
}

TEST_CASE("a differential's counts from any states are what a plain count gives") {
  for (const auto& [name, rounds] : {std::pair{"sha1", 19U}, {"sha3-256", 3U}, {"blake2s", 2U}}) {
    const spec::Spec spec = spec::parse(name, rounds);
    const size_t size = spec.state_size(), own_size = size - spec.mode().mode_bytes();
    for (unsigned kind = 0; kind < 4; ++kind) {
      INFO(name, ", kind ", kind);
      test::Random random(kind);
      Sweep sweep = {.first_rounds = rounds, .last_rounds = rounds, .samples = 300, .seed = 5, .flips = true};
      sweep.random_states = kind >= 2;
      if (kind % 2 == 1) sweep.state = random.bytes(size);
      if (kind != 1) sweep.state_difference = random.bytes(size);
      if (kind != 2) sweep.difference = random.bytes(spec.block_size());
      sweep.expected = random.bytes(size);
      sweep.mask = Bytes(size);
      sweep.mask[0] = 0x80;
      sweep.mask[own_size - 1] = 0x11;
      if (kind == 3 && own_size == size) {
        CHECK_THROWS_WITH((void)avalanche(name, sweep),
                          doctest::Contains("random states leave nothing of it"));
        continue;
      }
      const Diffusion plain = plain_differential(spec, sweep), found = avalanche(name, sweep).counts.at(0);
      CHECK(found.flips == plain.flips);
      CHECK(found.matches == plain.matches);
      CHECK((plain.matches > 0 && plain.matches < 100));
    }
  }
}

TEST_CASE("an expected digest is matched in its bits alone, on any threads") {
  const std::string text = "md5,digest_bits=3";
  const Sweep sweep = {.first_rounds = 64,
                       .samples = 20'000,
                       .difference = Bytes(64, 1),
                       .random_states = true,
                       .expected = {0xBF}};
  Sweep masked = sweep;
  masked.mask = {0xE0};
  const uint64_t expected = plain_differential(spec::parse(text), masked).matches;
  CHECK((expected > 2300 && expected < 2700));
  for (const unsigned threads : {1, 3})
    CHECK(avalanche(text, sweep, {.threads = threads}).counts.at(0).matches == expected);
}

TEST_CASE("each count is handed over before the next one starts") {
  uint64_t done = 0;
  std::vector<uint64_t> done_at_count;
  const Sweep sweep = {.last_rounds = 3,
                       .samples = 100,
                       .progress =
                           [&](uint64_t now, uint64_t) {
                             done = now;
                             return true;
                           },
                       .input_bits = 4,
                       .on_diffusion = [&](const Diffusion&) { done_at_count.push_back(done); }};
  CHECK(avalanche("md5", sweep).last_biased() == 3);
  CHECK(done_at_count == std::vector<uint64_t>{500, 1000, 1500});
}

TEST_CASE("findings list every count under its own verdict") {
  std::vector<hashjit_diffusion> counts;
  for (const int passes : {0, 0, 1, 0, 1, 1}) {
    hashjit_diffusion& count =
        counts.emplace_back(engine::judge(std::vector<uint32_t>(65536, 2048), 128, 4096));
    count.rounds = static_cast<unsigned>(counts.size());
    count.looks_random = passes;
  }
  CHECK(engine::findings(counts) ==
        std::vector<std::string>{"Bias found at 1 to 2, 4 rounds.",
                                 "Found no bias above 0.048 in 4,096 samples at 3, 5 to 6 rounds."});
}

// The chance that flipping bit `from` of a random x flips bit `to` of x + constant. The carry out of `from`
// changes where the carry into it differs from the constant's bit, and each higher bit passes that on half of
// the time.
double flip_chance(uint32_t constant, int from, int to) {
  if (to <= from) return to == from ? 1 : 0;
  const double carry = std::ldexp(constant % (1U << from), -from);
  return std::ldexp((constant >> from & 1) != 0 ? 1 - carry : carry, from + 1 - to);
}

TEST_CASE("one round of SHA-256 flips what an addition's carries flip") {
  // Output words 0 and 4 are W0 plus a constant: the standard's a and e for "abc", less its W0, plus the IV.
  constexpr uint32_t in_a = 0x5d6aebcdU - 0x61626380U + 0x6a09e667U;
  constexpr uint32_t in_e = 0xfa2a4622U - 0x61626380U + 0x510e527fU;
  constexpr double samples = 20000;
  const Diffusion result = measure("sha256,rounds=1", 20000);
  double expected_sum = 0;
  size_t wrong = 0;
  for (int i = 0; i < 512; ++i) {
    for (int j = 0; j < 256; ++j) {
      const bool reached = i < 32 && j % 128 < 32;
      const double chance = reached ? flip_chance(j < 128 ? in_a : in_e, 31 - i, 31 - (j % 32)) : 0;
      const double deviation = std::sqrt(samples * chance * (1 - chance));
      const double slack = deviation == 0 ? 0 : (5 * deviation) + 2;
      wrong += std::abs(result.flips[(i * 256) + j] - (samples * chance)) > slack ? 1 : 0;
      expected_sum += chance;
    }
  }
  CHECK(wrong == 0);
  CHECK(result.mean * 512 * 256 == doctest::Approx(expected_sum).epsilon(0.005));
  CHECK(result.worst_bias == 0.5);
  CHECK(result.looks_random == 0);
}

TEST_CASE("limits are the binomial distribution's, for the number of cells") {
  // From exact sums of binomial coefficients. The first two are in any table for the sign test.
  CHECK(engine::worst_distance(10, 1, 0.05) == 3);
  CHECK(engine::worst_distance(100, 1, 0.05) == 10);
  CHECK(engine::worst_distance(101, 1, 0.05) == 9.5);
  CHECK(engine::worst_distance(2048, 1, 5e-5) == 92);
  CHECK(engine::worst_distance(2048, 131072, 5e-5) == 141);
  CHECK(engine::worst_distance(2048, 524288, 5e-5) == 146);
  CHECK(engine::worst_distance(2048, 131072, 0.5) == 103);
  CHECK(engine::worst_distance(16, 131072, 5e-5) == 8);
  CHECK(engine::worst_distance(1, 512, 0.5) == 0.5);
}

TEST_CASE("one cell past the limit is found, and so is a slight lean of all") {
  std::vector<uint32_t> flips(131072, 1024);
  flips[(300 * 256) + 7] = 1024 - 141;
  CHECK(engine::judge(flips, 256, 2048).looks_random == 1);
  flips[(300 * 256) + 7] -= 1;
  const hashjit_diffusion result = engine::judge(flips, 256, 2048);
  CHECK(result.looks_random == 0);
  CHECK(result.worst_bias == 142.0 / 2048);
  CHECK(result.worst_input_bit == 300);
  CHECK(result.worst_output_bit == 7);
  CHECK(engine::judge(std::vector<uint32_t>(131072, 1025), 256, 2048).looks_random == 0);
}

TEST_CASE("full strength scatters as a random function does") {
  const Avalanche result = avalanche("sha256", {.first_rounds = 41, .last_rounds = 80, .samples = 480});
  REQUIRE(result.counts.size() == 40);
  int above = 0;
  double squares = 0;
  for (const Diffusion& count : result.counts) {
    CHECK(count.looks_random == 1);
    above += count.worst_bias > count.chance_bias ? 1 : 0;
    squares += std::pow(count.mean - 0.5, 2) * 4 * 480 * 131072;
  }
  // Up to half lie above a median, and 40 squared normal deviates sum to about 40.
  CHECK((above >= 8 && above <= 28));
  CHECK((squares > 18 && squares < 73));
}

TEST_CASE("no count passes before every word has been read and mixed") {
  CHECK(!avalanche("sha256", {.last_rounds = 20, .samples = 240}).first_random());
  // Round 16 reads the last word, h gets it three rounds later, and it takes four more to mix.
  CHECK(avalanche("sha256", {.first_rounds = 20, .last_rounds = 24}).first_random() == 23);
}

TEST_CASE("a sweep keeps the spec's rule for constants") {
  const Sweep sweep = {.first_rounds = 90, .last_rounds = 90, .samples = 8, .flips = true};
  CHECK(avalanche("sha256,constants=wrap", sweep).counts.at(0).flips == measure("sha256-90r", 8).flips);
  CHECK(avalanche("sha256", sweep).counts.at(0).flips != measure("sha256-90r", 8).flips);
}

TEST_CASE("progress reaches its total, and can cancel") {
  uint64_t last = 0;
  const auto follow = [&](uint64_t done, uint64_t total) {
    CHECK((done >= last && total == 3 * 1000 * 513));
    last = done;
    return true;
  };
  avalanche("md5", {.last_rounds = 3, .samples = 1000, .progress = follow}, {.threads = 2});
  CHECK(last == 3 * 1000 * 513);
  const Sweep endless = {.samples = 1U << 31, .progress = [](uint64_t, uint64_t) { return false; }};
  CHECK_THROWS_WITH_AS(avalanche("md5", endless, {.threads = 2}), doctest::Contains("cancelled"), Error);
}

TEST_CASE("a sweep that can't finish is refused before it starts") {
  const auto refusal = [](const char* spec, Sweep sweep) -> std::string {
    sweep.progress = [](uint64_t, uint64_t) { return false; };
    try {
      avalanche(spec, sweep);
    } catch (const Error& error) {
      if (error.status() == HASHJIT_BAD_INPUT) return error.what();
    }
    return "";
  };
  CHECK(refusal("ripemd160", {.last_rounds = 81}).starts_with("rounds"));
  CHECK(refusal("sha256,rounds=2,constants=1:2", {.last_rounds = 3}).starts_with("constants"));
  CHECK(refusal("sha256", {.first_rounds = 9, .last_rounds = 8}).starts_with("rounds"));
  CHECK(refusal("sha256", {.samples = (1U << 31) + 1}).starts_with("samples"));
  CHECK(refusal("md5", {.first_input_bit = 512}).starts_with("input bits: there is no bit 512"));
  CHECK(refusal("md5", {.first_input_bit = 2, .input_bits = ~0U}).starts_with("input bits"));
  CHECK(refusal("md5", {.difference = Bytes(63, 1)}).starts_with("difference: it has 63 bytes"));
  CHECK(refusal("md5", {.difference = Bytes(64)}).starts_with("difference: it is zero"));
  CHECK(refusal("md5", {.input_bits = 1, .difference = Bytes(64, 1)}).ends_with("not both"));
  const Bytes state(16, 1);
  CHECK(refusal("md5", {.input_bits = 1, .state_difference = state}).ends_with("not both"));
  CHECK(refusal("md5", {.state = Bytes(15)}) == "state: it has 15 bytes, and must be one state of 16");
  CHECK(refusal("md5", {.state_difference = Bytes(17, 1)}).starts_with("state_difference: it has 17 bytes"));
  CHECK(refusal("md5", {.state_difference = Bytes(16)}).starts_with("difference: it is zero"));
  CHECK(refusal("md5", {.expected = state}).starts_with("expected: it needs a difference"));
  CHECK(refusal("md5", {.state_difference = state, .expected = Bytes(8)})
            .starts_with("expected: it has 8 bytes"));
  CHECK(refusal("md5", {.state_difference = state, .mask = state}) == "expected is null");
  CHECK(refusal("md5", {.state_difference = state, .expected = state, .mask = Bytes(8)})
            .starts_with("mask: it has 8"));
}

TEST_CASE("a sweep whose size isn't the struct's is refused") {
  hashjit_sweep sweep{};
  sweep.size = sizeof sweep;
  sweep.last_rounds = 1;
  sweep.samples = 8;
  const auto run = [&] {
    const auto ignore = [](void*, const hashjit_diffusion*, const uint32_t*) { return 0; };
    return hashjit_avalanche("md5", nullptr, &sweep, ignore, nullptr, nullptr);
  };
  CHECK(run() == HASHJIT_OK);
  sweep.input_bits = 513;
  CHECK(run() == HASHJIT_BAD_INPUT);
  sweep.input_bits = 0;
  for (const size_t size : {size_t{0}, sizeof sweep - 8, sizeof sweep + 8}) {
    sweep.size = size;
    CHECK(run() == HASHJIT_BAD_INPUT);
  }
}

}  // namespace
}  // namespace hashjit
