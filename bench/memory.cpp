// How far a call raises the process's peak of resident memory, for small and large inputs.
#include <malloc.h>

#include <fstream>

#include "bench/jobs.hpp"

namespace hashjit::bench {
namespace {

size_t peak_bytes() {
  std::ifstream status("/proc/self/status");
  size_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return kibibytes * 1024;
}

// The first call compiles. Freed memory then goes back to the system, or the second could hide in it.
size_t rise_during(const std::function<void()>& call) {
  call();
#ifdef __GLIBC__
  malloc_trim(0);
#endif
  std::ofstream("/proc/self/clear_refs") << "5";  // lowers the peak to the present
  const size_t before = peak_bytes();
  call();
  return std::max(peak_bytes(), before) - before;
}

bool sees_a_known_rise() {
  constexpr size_t size = size_t{8} << 20;
  const auto fill = [] {
    const Bytes bytes(size, 1);
    asm volatile("" : : "r"(bytes.data()) : "memory");
  };
  return rise_during(fill) > size / 2;
}

}  // namespace

std::vector<MemoryUse> measure_memory(const std::string& spec) {
  if (!sees_a_known_rise()) return {};
  std::vector<MemoryUse> uses;
  const Hash hash = eager(spec, {.backend = "auto", .threads = 2});
  for (const size_t count : {10'000, 1'000'000}) {
    constexpr size_t size = 4;
    static_assert(size * 1'000'000 <= input_size);
    Bytes out(count * hash.digest_size());
    const Job many = digest_many(hash, Sizes(count, size)), fixed = digest_fixed(hash, size, count);
    uses.push_back({"digest_many, messages", count, rise_during([&] { many(out.data()); })});
    uses.push_back({"digest_fixed, messages", count, rise_during([&] { fixed(out.data()); })});

    const std::string proof = hash.prove(hash("start"), 2 * count, count);
    const auto verify = [&] {
      if (hash.verify(proof).segments != count) throw std::runtime_error("a good proof was refused");
    };
    uses.push_back({"verify, segments", count, rise_during(verify)});
  }
  return uses;
}

}  // namespace hashjit::bench
