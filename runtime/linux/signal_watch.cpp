// The C library registers each thread for Linux's restartable sequences. Linux clears the thread's pointer to
// its current sequence when it interrupts the thread for a signal, or for another thread. So a watch points
// it at a sequence of no instructions, and later looks whether it is still there.
#include "runtime/signal_watch.hpp"

#include <linux/rseq.h>

#include <cstddef>
#include <cstdint>

// Where the thread's registration lies. The symbol is null before glibc 2.35, and in other C libraries.
extern "C" __attribute__((weak, visibility("default"))) const ptrdiff_t __rseq_offset;

namespace hashjit::runtime {

SignalWatch::SignalWatch() {
#if defined(__x86_64__) || defined(__aarch64__)
  // Linux insists on finding the C library's signature just before `on_abort`.
#ifdef __aarch64__
  static constexpr uint32_t signature = 0xd428bc00;
#else
  static constexpr uint32_t signature = 0x53053053;
#endif
  struct alignas(rseq_cs) Sequence {
    uint32_t version, flags;
    uint64_t start, size;
    const uint32_t* on_abort;
  };
  static constexpr Sequence empty_sequence = {0, 0, 0, 0, &signature + 1};

  if (&__rseq_offset == nullptr) return;
  auto* const area =
      reinterpret_cast<volatile rseq*>(static_cast<char*>(__builtin_thread_pointer()) + __rseq_offset);
  if (static_cast<int32_t>(area->cpu_id) < 0) return;
  mark_ = reinterpret_cast<const void* volatile*>(&area->rseq_cs);
  value_ = &empty_sequence;
  is_outermost_ = *mark_ != value_;
  if (is_outermost_) *mark_ = value_;
  std::atomic_signal_fence(std::memory_order_seq_cst);
#endif
}

}  // namespace hashjit::runtime
