// Tells, with no system call, whether this thread may have handled a signal.
//
// The C library registers each thread for Linux's restartable sequences. Linux clears the thread's pointer to
// its current sequence when it interrupts the thread for a signal, or for another thread. So a watch points
// it at a sequence of no instructions, and later looks whether it is still there.
#pragma once

#include <linux/rseq.h>

#include <atomic>
#include <cstddef>
#include <cstdint>

// Where the thread's registration lies. It is null before glibc 2.35, and in other C libraries.
extern "C" __attribute__((weak, visibility("default"))) const ptrdiff_t __rseq_offset;

namespace hashjit::runtime {

// Watches may nest: one that finds another at work leaves the pointer to it.
class SignalWatch {
 public:
  SignalWatch() {
#if defined(__x86_64__) || defined(__aarch64__)
    if (&__rseq_offset == nullptr) return;
    auto* const area =
        reinterpret_cast<volatile rseq*>(static_cast<char*>(__builtin_thread_pointer()) + __rseq_offset);
    if (static_cast<int32_t>(area->cpu_id) < 0) return;
    current_ = reinterpret_cast<const Sequence* volatile*>(&area->rseq_cs);
    is_outermost_ = *current_ != &empty_sequence;
    if (is_outermost_) *current_ = &empty_sequence;
    std::atomic_signal_fence(std::memory_order_seq_cst);
#endif
  }
  SignalWatch(const SignalWatch&) = delete;
  SignalWatch& operator=(const SignalWatch&) = delete;
  ~SignalWatch() {
    if (is_outermost_) *current_ = nullptr;
  }

  // A thread that isn't registered can't know.
  [[nodiscard]] bool may_have_seen_one() const {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    return current_ == nullptr || *current_ != &empty_sequence;
  }

 private:
  struct alignas(rseq_cs) Sequence {
    uint32_t version, flags;
    uint64_t start, size;
    const uint32_t* on_abort;
  };
  // Linux insists on finding the C library's signature just before `on_abort`.
#ifdef __aarch64__
  static constexpr uint32_t signature = 0xd428bc00;
#else
  static constexpr uint32_t signature = 0x53053053;
#endif
  static constexpr Sequence empty_sequence = {0, 0, 0, 0, &signature + 1};

  const Sequence* volatile* current_ = nullptr;
  bool is_outermost_ = false;
};

}  // namespace hashjit::runtime
