// /proc/self/cgroup has a line `NUMBER:CONTROLLERS:PATH` for each hierarchy of control groups. A quota binds
// the groups below it, so each folder from the process's own up to the top is read.
#include "runtime/quota.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <sstream>
#include <thread>

#include "runtime/files.hpp"

namespace hashjit::runtime {
namespace {

// Version 2 has "QUOTA PERIOD" in one file, and version 1 has a file for each. No quota is `max` or -1.
unsigned quota_of_group(const std::string& folder, bool is_version_2) {
  const std::string text = is_version_2 ? start_of_file(folder + "/cpu.max")
                                        : start_of_file(folder + "/cpu.cfs_quota_us") + " " +
                                              start_of_file(folder + "/cpu.cfs_period_us");
  long long quota = 0, period = 0;
  if (std::sscanf(text.c_str(), "%lld %lld", &quota, &period) != 2 || quota <= 0 || period <= 0)
    return no_quota;
  return static_cast<unsigned>(std::min<long long>((quota - 1) / period + 1, no_quota));
}

// A container may see the host's PATH, but have its own group mounted as the top. The process's folder is
// then named by only an end of PATH: the longest that exists.
std::string path_below(const std::string& top, const std::string& path) {
  for (size_t start = 0; start != std::string::npos; start = path.find('/', start + 1)) {
    if (access((top + path.substr(start)).c_str(), F_OK) == 0) return path.substr(start);
  }
  return "";
}

}  // namespace

unsigned cpu_quota(const std::string& root) {
  unsigned cores = no_quota;
  std::istringstream lines(start_of_file(root + "/proc/self/cgroup"));
  lines.exceptions(std::ios::badbit);  // otherwise a lack of memory would pass for the end of the text
  for (std::string number, controllers, path; std::getline(lines, number, ':') &&
                                              std::getline(lines, controllers, ':') &&
                                              std::getline(lines, path);) {
    const bool is_version_2 = controllers.empty();
    if (!is_version_2 && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    const std::string top = root + (is_version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    path = path_below(top, path);
    for (size_t end = path.size(); end != std::string::npos;) {
      cores = std::min(cores, quota_of_group(top + path.substr(0, end), is_version_2));
      end = end == 0 ? std::string::npos : path.rfind('/', end - 1);
    }
  }
  return cores;
}

unsigned core_count(unsigned quota) {
  cpu_set_t allowed;
  const unsigned cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                             ? CPU_COUNT(&allowed)
                             : std::max(std::thread::hardware_concurrency(), 1U);
  return std::min(cores, quota);
}

}  // namespace hashjit::runtime
