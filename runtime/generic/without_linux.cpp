// What stands in for Linux's control groups, huge pages, restartable sequences, `perf` and MemorySanitizer.
#include <algorithm>
#include <thread>

#include "runtime/executable.hpp"
#include "runtime/memory.hpp"
#include "runtime/quota.hpp"
#include "runtime/signal_watch.hpp"

namespace hashjit::runtime {

unsigned cpu_quota(const std::string& /*root*/) { return no_quota; }
unsigned core_count(unsigned quota) { return std::clamp(std::thread::hardware_concurrency(), 1U, quota); }

void prefer_huge_pages(void* /*bytes*/, size_t /*size*/) {}

SignalWatch::SignalWatch() = default;

void name_for_perf(uintptr_t /*address*/, size_t /*size*/, std::string_view /*name*/) {}

bool writes_need_marking() { return false; }
void mark_written(const void* /*bytes*/, size_t /*size*/) {}

}  // namespace hashjit::runtime
