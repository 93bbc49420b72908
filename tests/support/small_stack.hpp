// The manual promises that a stack of 128 KiB is enough for any call.
#pragma once

#include <pthread.h>

#include <cstddef>
#include <functional>
#include <stdexcept>
#include <utility>

namespace hashjit::test {

// Runs `work` on a new thread. With no `memory`, the system makes a stack that has a guard page.
inline void on_stack(void* memory, size_t size, std::function<void()> work) {
  pthread_attr_t small;
  pthread_attr_init(&small);
  memory != nullptr ? pthread_attr_setstack(&small, memory, size) : pthread_attr_setstacksize(&small, size);
  const auto run = [](void* argument) -> void* {
    (*static_cast<std::function<void()>*>(argument))();
    return nullptr;
  };
  pthread_t thread{};
  if (pthread_create(&thread, &small, run, &work) != 0) throw std::runtime_error("can't start a thread");
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&small);
}

inline void on_small_stack(std::function<void()> work) {
  on_stack(nullptr, size_t{128} * 1024, std::move(work));
}

}  // namespace hashjit::test
