#include "bench/gpu/checks.hpp"

#include <cstdio>
#include <functional>
#include <numeric>
#include <random>

namespace hashjit::gpu {
namespace {

constexpr size_t jobs = 1001;  // No device's groups divide it.

std::vector<uint64_t> counting_from(uint64_t first, size_t count) {
  std::vector<uint64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

Bytes as_bytes(const std::string& text) { return {text.begin(), text.end()}; }

Bytes chains(const Hash& hash) {
  Bytes values = varied_bytes(jobs * hash.digest_size());
  hash.chain(values, counting_from(0, jobs));
  return values;
}

Bytes batch(const Hash& hash, size_t count, size_t size) {
  Bytes digests(count * hash.digest_size());
  hash.digest_fixed(varied_bytes(count * size), size, digests);
  return digests;
}

Bytes layout(const Hash& hash) {
  Bytes digests(jobs * hash.digest_size());
  hash.layout("const=01,input=37,counter=4le")
      .digest({.inputs = varied_bytes(jobs * 37), .counters = counting_from(UINT32_MAX - 500, jobs)},
              digests);
  return digests;
}

Bytes layout_chains(const Hash& hash) {
  Bytes values = varied_bytes(jobs * hash.digest_size());
  hash.layout("input=22,counter=1,digest")
      .chain({.inputs = varied_bytes(jobs * 22), .counters = counting_from(0, jobs)}, values,
             std::vector<uint64_t>(jobs, 9));
  return values;
}

// The range is long enough for many launches, and a hit is likely but not certain.
Bytes search(const Hash& hash, const char* layout, uint64_t first) {
  Bytes mask(hash.digest_size());
  mask[0] = mask[1] = 0xFF;
  mask.back() |= 0x0F;
  const std::optional<uint64_t> found = hash.layout(layout).search(
      {.mask = mask, .target = Bytes(mask.size()), .input = "abc", .first = first, .count = 1 << 24});
  return as_bytes(found ? std::to_string(*found) : "none");
}

// A proof with mixins, first as it is and then with one wrong count.
Bytes proofs(const Hash& hash) {
  constexpr uint64_t iterations = 100;  // Shorter segments take a simpler path.
  const Digest start = hash("start");
  std::vector<ProofSegment> segments;
  for (Digest value = start; segments.size() < jobs;) {
    const Digest mixin = segments.size() % 3 == 0 ? hash(value) : Digest();
    for (uint64_t done = 1; done < iterations; ++done) value = hash(value);
    value = hash.stream().update(value).update(mixin).digest();
    segments.push_back({iterations, value, mixin});
  }
  const ProofResult good = hash.verify_segments(start, segments);
  ++segments[jobs - 2].iterations;
  return as_bytes(good.end.hex() + " " + std::to_string(good.bad_segment) + " " +
                  std::to_string(hash.verify_segments(start, segments).bad_segment));
}

}  // namespace

Bytes varied_bytes(size_t size) {
  Bytes bytes(size);
  std::ranges::generate(
      bytes, [random = std::minstd_rand(size + 1)]() mutable { return static_cast<uint8_t>(random() >> 8); });
  return bytes;
}

bool check_shapes(const Hash& device, const Hash& cpu) {
  const std::vector<std::pair<const char*, std::function<Bytes(const Hash&)>>> shapes = {
      {"chain", chains},
      {"blocks", [](const Hash& hash) { return batch(hash, jobs, 1001); }},
      {"fixed", [](const Hash& hash) { return batch(hash, 70'001, 64); }},
      {"layout", layout},
      {"layout-chain", layout_chains},
      {"search", [](const Hash& hash) { return search(hash, "input=3,counter=8", UINT32_MAX - 500); }},
      {"decimal", [](const Hash& hash) { return search(hash, "input=3,counter=9dec", 999'500); }},
      {"proof", proofs}};
  bool all_agree = true;
  for (const auto& [name, work] : shapes) {
    std::string verdict;
    try {
      verdict = work(device) == work(cpu) ? "ok" : "WRONG";
    } catch (const Error& error) {
      verdict = std::string("FAILED (") + error.what() + ")";
    }
    all_agree = all_agree && verdict == "ok";
    std::printf(" %s %s;", name, verdict.c_str());
  }
  std::printf("\n");
  return all_agree;
}

}  // namespace hashjit::gpu
