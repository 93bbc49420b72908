// Pages that collide get other memory. A made-up timer says which collide, so any CPU runs these tests.
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <set>
#include <utility>

#include "runtime/executable.hpp"
#include "tests/embedding/host.hpp"

namespace hashjit::test {
namespace {

constexpr size_t small_page = 4096;

// Stained pages collide with each other. No probe reaches a page's last byte, so a stain there lasts as long
// as the page's memory.
struct Stains {
  std::set<size_t> pages;
  uint8_t* start = nullptr;
  std::set<std::pair<size_t, size_t>> pairs_timed;
  size_t timings = 0;

  [[nodiscard]] uint8_t& of(size_t page) const { return start[(page + 1) * small_page - 1]; }
} stains;

void put_stains(uint8_t* start) {
  stains.start = start;
  for (const size_t page : stains.pages) {
    REQUIRE(mprotect(start + page * small_page, small_page, PROT_READ | PROT_WRITE) == 0);
    stains.of(page) = 1;
    REQUIRE(mprotect(start + page * small_page, small_page, PROT_READ | PROT_EXEC) == 0);
  }
}

uint8_t* target_of_probe(uint8_t* probe) {
  uint8_t* const ret = probe + runtime::probe_code.size() - 1;
  int32_t distance = 0;
  std::memcpy(&distance, ret - sizeof distance, sizeof distance);
  return ret + distance;
}

// Every fifth timing is interrupted, from the first on.
double time_by_stains(uint8_t* probe) {
  if (stains.start == nullptr) put_stains(probe);
  uint8_t* const target = target_of_probe(probe);
  const auto from = static_cast<size_t>(probe - stains.start),
             to = static_cast<size_t>(target - stains.start);
  REQUIRE(target_of_probe(target) == probe);
  REQUIRE(from % small_page == to % small_page);
  if (from != to) stains.pairs_timed.insert(std::minmax({from / small_page, to / small_page}));
  std::erase_if(stains.pages, [](size_t page) { return stains.of(page) == 0; });
  if (stains.timings++ % 5 == 0) return 1000;
  return from != to && stains.of(from / small_page) != 0 && stains.of(to / small_page) != 0 ? 10 : 1;
}

// Places code, and gives the stained pages that still had their memory at the last timing.
std::set<size_t> stains_kept(size_t pages, std::set<size_t> stained) {
  stains = {};
  stains.pages = std::move(stained);
  const Bytes code = Random(1).bytes(pages * small_page);
  const runtime::Executable executable(code, time_by_stains);
  CHECK(std::ranges::equal(std::span(executable.entry<const uint8_t*>(), code.size()), code));
  return stains.pages;
}

}  // namespace

TEST_CASE("of pages that collide, all but one get other memory") {
  if (sysconf(_SC_PAGESIZE) != small_page)
    return skip("colliding pages", "this system's pages aren't of 4 KiB");
  CHECK(stains_kept(7, {3}) == std::set<size_t>{3});
  CHECK(stains.pairs_timed.size() == 7 * 6 / 2);
  CHECK(stains_kept(2, {0, 1}) == std::set<size_t>{0});
  CHECK(stains_kept(32, {4, 5, 17, 31}) == std::set<size_t>{4});
  CHECK(stains.pairs_timed.size() == 32 * 31 / 2);
  for (const size_t untried : {1U, 33U}) {
    stains_kept(untried, {});
    CHECK(stains.timings == 0);
  }
}

TEST_CASE("where every pair of pages seems to collide, code is placed all the same and no page is kept") {
  const auto free_addresses = [] {
    const runtime::Executable small(Bytes(1)), large(Bytes(1 << 20));
    return std::pair(small.entry<uintptr_t>(), large.entry<uintptr_t>());
  };
  const auto before = free_addresses();
  const Bytes code = Random(1).bytes(100000);
  {
    const runtime::Executable executable(
        code, [](uint8_t* probe) { return target_of_probe(probe) == probe ? 1.0 : 10.0; });
    CHECK(std::ranges::equal(std::span(executable.entry<const uint8_t*>(), code.size()), code));
  }
  CHECK(free_addresses() == before);
  CHECK(host.writable_and_executable == 0);
}

}  // namespace hashjit::test
