// How many cores this process may use.

#include "runtime/cores.h"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <cstdlib>
#include <sched.h>

#include "runtime/file.h"

namespace tir::runtime {
namespace {

constexpr int kUnlimited = INT_MAX;

int affinityCores() {
  cpu_set_t mask[8]; // The kernel allows 8192 CPUs, and refuses a mask that is too short.
  return sched_getaffinity(0, sizeof mask, mask) == 0 ? CPU_COUNT_S(sizeof mask, mask) : 1;
}

std::string contentsOf(const std::string &path) {
  Result<File> file = File::open(path);
  return file.ok() ? file->readToEnd() : "";
}

/// No limit is written "max" in version 2 and -1 in version 1.
int quotaOf(const std::string &group) {
  std::string text = contentsOf(group + "/cpu.max");
  if (text.empty())
    text = contentsOf(group + "/cpu.cfs_quota_us") + " " + contentsOf(group + "/cpu.cfs_period_us");
  char *rest = nullptr;
  int64_t quota = std::strtoll(text.c_str(), &rest, 10);
  int64_t period = std::strtoll(rest, nullptr, 10);
  if (quota <= 0 || period <= 0)
    return kUnlimited;
  return int(std::min<int64_t>((quota - 1) / period + 1, kUnlimited));
}

} // namespace

std::optional<int> cgroupQuota(const std::string &membershipFile, const std::string &mount) {
  int cores = kUnlimited;
  std::string membership = contentsOf(membershipFile);
  for (std::string_view lines = membership; !lines.empty();) {
    std::string_view line = takeUntil(lines, '\n');
    takeUntil(line, ':');
    std::string controllers(takeUntil(line, ':')), path(line);
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos)
      continue;
    // A container sees its own group as the root, whatever the path says; the walk ends there.
    for (size_t end = path.size(); end != std::string::npos; end = path.rfind('/')) {
      path.resize(end);
      cores = std::min(cores, quotaOf(mount + "/" + controllers + path));
    }
  }
  return cores == kUnlimited ? std::nullopt : std::optional(cores);
}

int usableCores() {
  return std::min(affinityCores(),
                  cgroupQuota("/proc/self/cgroup", "/sys/fs/cgroup").value_or(kUnlimited));
}

} // namespace tir::runtime
