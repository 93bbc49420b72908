// The process that the library lives in: it counts what the library asks of it, and can refuse.
#pragma once

#include <doctest/doctest.h>
#include <sys/types.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <hashjit/hashjit.hpp>
#include <string>

#include "tests/support/bytes.hpp"
#include "tests/support/fresh_spec.hpp"
#include "tests/support/skip.hpp"

namespace hashjit::test {

struct Host {
  // Memory is what `new` and mmap gave.
  std::atomic<int64_t> allocations = 0, bytes_held = 0, most_bytes_held = 0;
  std::atomic<int64_t> locks = 0;
  std::atomic<int64_t> sealed_mappings = 0, writable_and_executable = 0, shared_mappings = 0;

  std::atomic<int64_t> allocations_allowed = INT64_MAX;         // counted as `allocations` is
  std::atomic<void (*)(View memory)> before_release = nullptr;  // sees all that `delete` is given
  std::atomic<bool> refuses_execution = false;
  std::atomic<pid_t> only_thread_with_a_core = 0;  // Unless it is 0, any other stalls at its next lock.
};

extern Host host;

// Compiles a function, and uses it alone and in lanes.
bool hashes_rightly(const std::string& spec, const Options& options = {});

// Runs `child` in a forked process, and returns whether it returned true.
bool in_child(const std::function<bool()>& child);

}  // namespace hashjit::test
