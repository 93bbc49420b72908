// Places and seals machine code. Pages come from a few large chunks, the lowest free ones first.
//
// A process may have only some 65,000 mappings, and every change of protection between neighbouring pages
// makes one more. So a page that is given back loses its memory but keeps its protection: however code comes
// and goes, a chunk stays one executable run and one unused run.
#include "runtime/executable.hpp"

#include <algorithm>
#include <cstring>
#include <list>
#include <optional>
#include <vector>

#include "runtime/cpu.hpp"
#include "runtime/locks.hpp"
#include "runtime/timer.hpp"
#include "runtime/unwinding.hpp"

namespace hashjit::runtime {
namespace {

constexpr size_t usual_chunk_size = size_t{16} << 20;

struct Chunk {
  uint8_t* start = nullptr;
  std::vector<uint8_t> taken;  // for each page
  size_t free = 0;

  explicit Chunk(size_t pages) : taken(pages), free(pages) {}

  [[nodiscard]] size_t size() const { return taken.size() * page_size(); }
  [[nodiscard]] bool holds(const uint8_t* page) const {
    return reinterpret_cast<uintptr_t>(page) - reinterpret_cast<uintptr_t>(start) < size();
  }

  // Gives null where no run is long enough.
  uint8_t* take(size_t pages) {
    if (free < pages) return nullptr;
    const auto run = std::search_n(taken.begin(), taken.end(), pages, 0);
    if (run == taken.end()) return nullptr;
    std::fill_n(run, pages, 1);
    free -= pages;
    return start + static_cast<size_t>(run - taken.begin()) * page_size();
  }
};

// The list is never freed, since other threads may still hash while the process exits.
std::list<Chunk>& chunks(const ProcessLock& /*held*/) {
  static std::list<Chunk>& list = []() -> std::list<Chunk>& {
    const Pages first = built_in_pages();
    auto& made = *new std::list<Chunk>(1, Chunk(first.size() / page_size()));
    made.front().start = first.data();
    return made;
  }();
  return list;
}

// Whole private pages with room for `size` bytes, whose protection the caller sets.
Pages take_pages(size_t size) {
  const size_t pages = (size + page_size() - 1) / page_size();
  const ProcessLock lock;
  for (Chunk& chunk : chunks(lock)) {
    if (uint8_t* const start = chunk.take(pages)) return {start, pages * page_size()};
  }
  std::list<Chunk> added(1, Chunk(std::max(pages, usual_chunk_size / page_size())));
  Chunk& chunk = added.front();
  chunk.start = map_pages(chunk.size()).data();
  chunks(lock).splice(chunks(lock).end(), added);
  return {chunk.take(pages), pages * page_size()};
}

void give_back_pages(Pages pages) {
  discard_pages(pages);
  const ProcessLock lock;
  std::list<Chunk>& list = chunks(lock);
  const auto chunk = std::ranges::find_if(list, [&](const Chunk& each) { return each.holds(pages.data()); });
  const size_t count = pages.size() / page_size();
  std::fill_n(&chunk->taken[static_cast<size_t>(pages.data() - chunk->start) / page_size()], count, 0);
  chunk->free += count;
  // One chunk stays for the next kernel, and so does any that the system won't take back.
  const auto first = std::ranges::find_if(list, [](const Chunk& each) { return each.size() != 0; });
  if (chunk != first && chunk->free == chunk->taken.size() && unmap_pages({chunk->start, chunk->size()}))
    list.erase(chunk);
}

void write_and_seal(Pages pages, const auto& write) {
  open_pages(pages);
  write();
  seal_pages(pages);
}

// Zen 5 seems to know pages of code by a short hash of their physical addresses, which agrees for one pair in
// 512. Lines at the same offset in such a pair evict each other, and a kernel in both runs at a third of its
// rate. A process can't see those addresses, so it times a probe that jumps between each two pages.
uint8_t* probe_between(Pages pages, size_t from, size_t to) {
  return &pages[from * page_size() + (from ^ to) * 64];  // Both ends have one offset, and a line each.
}

void write_probes(Pages pages) {
  for (size_t from = 0, count = pages.size() / page_size(); from < count; ++from) {
    for (size_t to = 0; to < count; ++to) {
      uint8_t* const ret = std::ranges::copy(probe_code, probe_between(pages, from, to)).out - 1;
      const auto distance = static_cast<int32_t>(probe_between(pages, to, from) - ret);
      std::memcpy(ret - sizeof distance, &distance, sizeof distance);
    }
  }
}

// A collision makes a probe ten times slower. So may a cold cache or an interrupt, but not in every run.
uint8_t* colliding_page(Pages pages, ProbeTimer time) {
  const auto best_time = [&](size_t from, size_t to) {
    uint8_t* const probe = probe_between(pages, from, to);
    return std::min({time(probe), time(probe), time(probe)});
  };
  const double limit = 3 * best_time(0, 0);
  for (size_t from = 1; from < pages.size() / page_size(); ++from) {
    for (size_t to = 0; to < from; ++to) {
      if (best_time(from, to) > limit) return &pages[from * page_size()];
    }
  }
  return nullptr;
}

// The system hands out first the memory that it got back last, so a spare takes a page's old memory.
void replace_colliding_pages(Pages pages, ProbeTimer time) {
  for (std::array<std::optional<Executable>, 8> spares; auto& spare : spares) {
    write_and_seal(pages, [&] { write_probes(pages); });
    uint8_t* const page = colliding_page(pages, time);
    if (page == nullptr) return;
    discard_pages({page, page_size()});
    spare.emplace(probe_code);
  }
}

}  // namespace

ProbeTimer host_probe_timer() {
  const Core core = host_cpu().core;
  if (core != Core::zen4 && core != Core::zen5 && core != Core::zen5_laptop) return nullptr;
  return [](uint8_t* probe) {
    const Timer timer;
    hashjit_call_generated(nullptr, /*jumps*/ 128, reinterpret_cast<void (*)()>(probe));
    return timer.seconds();
  };
}

Executable::Executable(size_t size) : pages_(take_pages(size)) {}

Executable::Executable(std::span<const uint8_t> bytes, ProbeTimer time) : Executable(bytes.size()) {
  constexpr size_t most_probed = size_t{128} << 10;  // The pairs grow as the square of the size.
  if (time != nullptr && bytes.size() > page_size() && bytes.size() <= most_probed)
    replace_colliding_pages(pages_, time);
  write_and_seal(pages_, [&] { std::memcpy(pages_.data(), bytes.data(), bytes.size()); });
  publish_code(pages_.first(bytes.size()));
}

Executable::~Executable() { give_back_pages(pages_); }

}  // namespace hashjit::runtime
