// Places, seals and names machine code. Pages come from a few large chunks, the lowest free ones first.
//
// A process may have only some 65,000 mappings, and every change of protection between neighbouring pages
// makes one more. So a page that is given back loses its memory but keeps its protection: however code comes
// and goes, a chunk stays one executable run and one unused run.
#include "runtime/executable.hpp"

#include <fcntl.h>
#include <linux/membarrier.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <list>
#include <memory>
#include <new>
#include <string>
#include <system_error>
#include <vector>

#include "runtime/locks.hpp"
#include "runtime/unwinding.hpp"

namespace hashjit::runtime {
namespace {

constexpr size_t usual_chunk_size = size_t{16} << 20;

size_t page_size() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

struct Chunk {
  uint8_t* start = nullptr;
  std::vector<uint8_t> taken;  // for each page
  size_t free = 0;

  explicit Chunk(size_t pages) : taken(pages), free(pages) {}

  // A huge page would take 2 MiB for the first small kernel.
  void place(void* address) {
    start = static_cast<uint8_t*>(address);
    madvise(start, size(), MADV_NOHUGEPAGE);
  }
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

// The first chunk is the memory that backtraces can be taken from. The list is never freed, since other
// threads may still hash while the process exits.
std::list<Chunk>& chunks(const ProcessLock& /*held*/) {
  static std::list<Chunk>& list = []() -> std::list<Chunk>& {
    void* start = unwindable_memory().data();
    size_t size = unwindable_memory().size();
    std::align(page_size(), 0, start, size);
    auto& made = *new std::list<Chunk>(1, Chunk(size / page_size()));
    made.front().place(start);
    return made;
  }();
  return list;
}

// Whole private pages with room for `size` bytes, whose protection the caller sets.
std::span<uint8_t> take_pages(size_t size) {
  const size_t pages = (size + page_size() - 1) / page_size();
  const ProcessLock lock;
  for (Chunk& chunk : chunks(lock)) {
    if (uint8_t* const start = chunk.take(pages)) return {start, pages * page_size()};
  }
  Chunk& chunk = chunks(lock).emplace_back(std::max(pages, usual_chunk_size / page_size()));
  void* const start = mmap(nullptr, chunk.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) {
    chunks(lock).pop_back();
    throw std::bad_alloc();
  }
  chunk.place(start);
  return {chunk.take(pages), pages * page_size()};
}

void give_back_pages(std::span<uint8_t> pages) {
  madvise(pages.data(), pages.size(), MADV_DONTNEED);
  const ProcessLock lock;
  std::list<Chunk>& list = chunks(lock);
  const auto chunk = std::ranges::find_if(list, [&](const Chunk& each) { return each.holds(pages.data()); });
  const size_t count = pages.size() / page_size();
  std::fill_n(&chunk->taken[static_cast<size_t>(pages.data() - chunk->start) / page_size()], count, 0);
  chunk->free += count;
  // A chunk that the system won't take back stays in the list, to be used again.
  if (chunk != list.begin() && chunk->free == chunk->taken.size() && munmap(chunk->start, chunk->size()) == 0)
    list.erase(chunk);
}

// Addresses are reused, and an Arm core may run the instructions that it fetched from one earlier. On x86-64
// a change of protection interrupts the other cores, which is enough.
bool synchronise_cores() {
#ifdef __aarch64__
  return syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0) == 0 &&
         syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0) == 0;
#else
  return true;
#endif
}

}  // namespace

Executable::Executable(std::span<const uint8_t> bytes) : pages_(take_pages(bytes.size())) {
  const auto refuse = [&](const char* call) {
    const int cause = errno;
    give_back_pages(pages_);
    if (cause == ENOMEM) throw std::bad_alloc();
    throw ExecutionRefused(std::string("the system refuses executable memory (") + call + ": " +
                           std::generic_category().message(cause) + ")");
  };
  const auto protect = [&](int rights) {
    if (mprotect(pages_.data(), pages_.size(), rights) != 0) refuse("mprotect");
  };
  protect(PROT_READ | PROT_WRITE);
  std::memcpy(pages_.data(), bytes.data(), bytes.size());
  protect(PROT_READ | PROT_EXEC);
  char* const start = reinterpret_cast<char*>(pages_.data());
  __builtin___clear_cache(start, start + bytes.size());
  if (!synchronise_cores()) refuse("membarrier");
}

Executable::~Executable() { give_back_pages(pages_); }

void name_for_perf(uintptr_t address, size_t size, std::string_view name) {
  // Anyone can plant a link or a pipe in /tmp. The map is an aid, so a failure to write it is no error.
  const std::string path = "/tmp/perf-" + std::to_string(getpid()) + ".map";
  const int file =
      open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
  if (file < 0) return;
  struct stat status{};
  if (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid()) {
    dprintf(file, "%" PRIxPTR " %zx %.*s\n", address, size, static_cast<int>(name.size()), name.data());
  }
  close(file);
}

}  // namespace hashjit::runtime
