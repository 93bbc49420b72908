// The share of the machine that this process has.
#pragma once

#include <climits>
#include <string>

namespace hashjit::runtime {

inline constexpr unsigned no_quota = UINT_MAX;

// The cores' worth of time that this process's control groups allow, rounded up. `root` is the folder that
// holds `proc` and `sys`.
unsigned cpu_quota(const std::string& root = "");

// The cores that this thread may run on, or as many as the quota pays for.
unsigned core_count(unsigned quota = cpu_quota());

}  // namespace hashjit::runtime
