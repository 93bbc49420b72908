// Replaces `new`, and stands between the library and the system by the linker's --wrap.
#include "tests/embedding/host.hpp"

#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <new>

#include "runtime/executable.hpp"

namespace hashjit::test {

constinit Host host;

namespace {

bool may_allocate() { return ++host.allocations <= host.allocations_allowed; }

void hold(size_t size) {
  const int64_t held = host.bytes_held += static_cast<int64_t>(size);
  if (held > host.most_bytes_held) host.most_bytes_held = held;
}

void* allocate(size_t size, size_t alignment) {
  void* memory = nullptr;
  if (!may_allocate() || posix_memalign(&memory, std::max(alignment, sizeof memory), size) != 0)
    return nullptr;
  hold(malloc_usable_size(memory));
  return memory;
}

void* or_throw(void* memory) { return memory != nullptr ? memory : throw std::bad_alloc(); }

void release(void* memory) {
  host.bytes_held -= static_cast<int64_t>(malloc_usable_size(memory));
  if (const auto look = host.before_release.load()) look({memory, malloc_usable_size(memory)});
  std::free(memory);
}

// Probes aren't counted, since the CPU and chance decide how often they are sealed.
void note_protection(const void* pages, int protection) {
  constexpr size_t before_distance = 8;
  if ((protection & PROT_EXEC) == 0) return;
  if ((protection & PROT_WRITE) != 0) {
    ++host.writable_and_executable;
  } else if (pages == nullptr || std::memcmp(pages, runtime::probe_code.data(), before_distance) != 0) {
    ++host.sealed_mappings;
  }
}

}  // namespace

bool hashes_rightly(const std::string& spec, const Options& options) {
  const Hash hash = compile(spec, options);
  const Bytes data = Random(1).bytes(9 * 100),
              expected = portable_digest(spec::parse(spec), View(data).last(100));
  Bytes out(9 * hash.digest_size());
  hash.digest_fixed(data, 100, out);
  return hash(View(data).last(100)) == Digest(expected) &&
         std::ranges::equal(View(out).last(expected.size()), expected);
}

bool in_child(const std::function<bool()>& child) {
  const pid_t process = fork();
  if (process == 0) {
    try {
      _exit(child() ? 0 : 1);
    } catch (...) {
      _exit(2);
    }
  }
  int status = -1;
  return process > 0 && waitpid(process, &status, 0) == process && status == 0;
}

}  // namespace hashjit::test

using namespace hashjit::test;

void* operator new(size_t size) { return or_throw(allocate(size, alignof(std::max_align_t))); }
void* operator new(size_t size, std::align_val_t alignment) {
  return or_throw(allocate(size, static_cast<size_t>(alignment)));
}
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return allocate(size, alignof(std::max_align_t));
}
void operator delete(void* memory) noexcept { release(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { release(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { release(memory); }
void operator delete(void* memory, size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  release(memory);
}

extern "C" {

decltype(mmap) __real_mmap;
decltype(munmap) __real_munmap;
decltype(mprotect) __real_mprotect;
int __real_pthread_mutex_lock(pthread_mutex_t* mutex);

void* __wrap_mmap(void* address, size_t size, int protection, int flags, int file, off_t offset) {
  if (!may_allocate()) {
    errno = ENOMEM;
    return MAP_FAILED;
  }
  note_protection(nullptr, protection);
  if ((flags & MAP_SHARED) != 0) ++host.shared_mappings;
  hold(size);
  return __real_mmap(address, size, protection, flags, file, offset);
}

int __wrap_munmap(void* address, size_t size) {
  host.bytes_held -= static_cast<int64_t>(size);
  return __real_munmap(address, size);
}

int __wrap_mprotect(void* address, size_t size, int protection) {
  if (host.refuses_execution && (protection & PROT_EXEC) != 0) {
    errno = EACCES;
    return -1;
  }
  note_protection(address, protection);
  return __real_mprotect(address, size, protection);
}

int __wrap_pthread_mutex_lock(pthread_mutex_t* mutex) {
  ++host.locks;
  while (host.only_thread_with_a_core != 0 && host.only_thread_with_a_core != gettid()) usleep(1000);
  return __real_pthread_mutex_lock(mutex);
}
}
