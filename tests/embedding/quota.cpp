// What the library makes of control groups, in folders that stand for other hosts.
#include "runtime/quota.hpp"

#include <doctest/doctest.h>

#include <fstream>
#include <map>

#include "tests/support/folder.hpp"

namespace hashjit::test {
namespace {

using runtime::no_quota;

unsigned quota_with(const std::map<std::string, std::string>& files) {
  const Folder root;
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  return runtime::cpu_quota(root.path());
}

// `quotas` has the cores of each folder below the top of version 1's hierarchy, or -1 for no quota.
unsigned quota_in_version_1(const std::string& own_group, const std::map<std::string, int>& quotas) {
  std::map<std::string, std::string> files = {{"proc/self/cgroup", "3:cpuset:/\n2:cpu,cpuacct:" + own_group}};
  for (const auto& [group, cores] : quotas) {
    files["sys/fs/cgroup/cpu/" + group + "/cpu.cfs_quota_us"] =
        std::to_string(cores < 0 ? -1 : cores * 100000);
    files["sys/fs/cgroup/cpu/" + group + "/cpu.cfs_period_us"] = "100000";
  }
  return quota_with(files);
}

TEST_CASE("a quota is read from either version of control groups") {
  const std::string groups = "proc/self/cgroup", top = "sys/fs/cgroup/";
  CHECK(quota_with({}) == no_quota);
  CHECK(quota_with({{groups, "0::/"}, {top + "cpu.max", "max 100000"}}) == no_quota);
  CHECK(quota_with({{groups, "0::/"}, {top + "cpu.max", "150000 100000"}}) == 2);
  CHECK(quota_with(
            {{groups, "0::/a/b"}, {top + "a/cpu.max", "300000 100000"}, {top + "a/b/cpu.max", "9 1"}}) == 3);
  for (const auto& [quota, cores] : {std::pair("50000", 1U), std::pair("-1", no_quota)}) {
    CHECK(quota_with({{groups, "3:cpuset:/\n2:cpu,cpuacct:/docker/1f"},
                      {top + "cpu/cpu.cfs_quota_us", quota},
                      {top + "cpu/cpu.cfs_period_us", "100000"}}) == cores);
  }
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

}  // namespace
}  // namespace hashjit::test
