// The default number of threads follows affinity and cgroup quotas.

#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <sched.h>
#include <string>
#include <thread>

#include "gtest/gtest.h"

#include "runtime/cores.h"

namespace tir::runtime {
namespace {

namespace fs = std::filesystem;

std::optional<int> quota(const std::string &membership, std::map<std::string, std::string> files) {
  fs::path root = testing::TempDir() + "cgroup";
  fs::remove_all(root);
  files["membership"] = membership;
  for (const auto &[name, text] : files) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << "\n";
  }
  return cgroupQuota(root / "membership", root);
}

TEST(Cores, FollowAffinity) {
  std::thread([] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(usableCores(), 1);
  }).join();
}

TEST(Cores, FollowTheTightestVersion2Quota) {
  EXPECT_EQ(quota("0::/", {{"cpu.max", "max 100000"}}), std::nullopt);
  EXPECT_EQ(quota("0::/", {{"cpu.max", "150000 100000"}}), 2);
  EXPECT_EQ(quota("0::/", {{"cpu.max", "1000 100000"}}), 1);
  EXPECT_EQ(quota("0::/a/b", {{"a/cpu.max", "300000 100000"}, {"a/b/cpu.max", "800000 100000"}}),
            3);
}

TEST(Cores, FollowAVersion1Quota) {
  std::string membership = "4:cpuset:/other\n3:cpu,cpuacct:/docker/1f\n0::/";
  auto files = [](const char *microseconds) {
    return std::map<std::string, std::string>{{"cpu,cpuacct/cpu.cfs_quota_us", microseconds},
                                              {"cpu,cpuacct/cpu.cfs_period_us", "100000"}};
  };
  EXPECT_EQ(quota(membership, files("400000")), 4);
  EXPECT_EQ(quota(membership, files("-1")), std::nullopt);
}

} // namespace
} // namespace tir::runtime
