// What the library makes of a host's description, for hosts other than this one.
#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include "runtime/cpu.hpp"
#include "runtime/quota.hpp"

namespace hashjit::runtime {
namespace {

// `quotas` has the cores of each folder below the top of version 1's hierarchy, or -1 for no quota.
unsigned quota_in_version_1(const std::string& own_group, const std::map<std::string, int>& quotas) {
  std::string root = std::filesystem::temp_directory_path() / "hashjit-XXXXXX";
  REQUIRE(mkdtemp(root.data()) != nullptr);
  std::filesystem::create_directories(root + "/proc/self");
  std::ofstream(root + "/proc/self/cgroup") << "3:cpuset:/\n2:cpu,cpuacct:" << own_group << '\n';
  for (const auto& [group, cores] : quotas) {
    const std::filesystem::path folder = std::filesystem::path(root) / "sys/fs/cgroup/cpu" / group;
    std::filesystem::create_directories(folder);
    std::ofstream(folder / "cpu.cfs_quota_us") << (cores < 0 ? -1 : cores * 100000) << '\n';
    std::ofstream(folder / "cpu.cfs_period_us") << "100000\n";
  }
  const unsigned quota = cpu_quota(root);
  std::filesystem::remove_all(root);
  return quota;
}

TEST_CASE("a container's subgroup has the least of its own quota and those above it") {
  CHECK(quota_in_version_1("/docker/1f/job", {{"", -1}, {"job", 2}}) == 2);
  CHECK(quota_in_version_1("/docker/1f/jobs/a", {{"", 8}, {"jobs", 3}, {"jobs/a", -1}, {"a", 1}}) == 3);
  CHECK(quota_in_version_1("/docker/1f/job", {{"", 4}, {"job", -1}}) == 4);
  CHECK(quota_in_version_1("/docker/1f/job", {{"", -1}, {"docker/1f", 5}, {"docker/1f/job", 6}}) == 5);
}

TEST_CASE("the quota of another group in the container doesn't count") {
  CHECK(quota_in_version_1("/docker/1f/job", {{"", -1}, {"job", -1}, {"other", 1}}) == no_quota);
  // A container that runs containers has a `docker` of its own.
  CHECK(quota_in_version_1("/docker/1f", {{"", 4}, {"docker", 1}}) == 4);
}

TEST_CASE("an AArch64 core is known by its maker and its part") {
  CHECK(arm_core(0x41, 0xd49) == Core::neoverse_n);
  CHECK(arm_core(0x6d, 0xd49) == Core::neoverse_n);  // Cobalt 100
  CHECK(arm_core(0x41, 0xd4f) == Core::neoverse_v);
  CHECK(arm_core(0x41, 0xd84) == Core::neoverse_v3);
  CHECK(arm_core(0x61, 0x023) == Core::apple);
  CHECK(arm_core(0x6d, 0x001) == Core::unknown);
  CHECK(arm_core(0xc0, 0xd49) == Core::unknown);
}

}  // namespace
}  // namespace hashjit::runtime
