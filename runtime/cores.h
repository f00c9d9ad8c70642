// How many cores this process may use.

#ifndef TIR_RUNTIME_CORES_H_
#define TIR_RUNTIME_CORES_H_

#include <optional>
#include <string>

namespace tir::runtime {

/// The cores in the calling thread's affinity mask, but no more than the cgroup quota pays for.
int usableCores();

/// The tightest CPU quota, in cores rounded up, of the cgroups that `membershipFile` lists and of
/// their ancestors, in the hierarchy at `mount`. Both versions of cgroups count.
std::optional<int> cgroupQuota(const std::string &membershipFile, const std::string &mount);

} // namespace tir::runtime

#endif // TIR_RUNTIME_CORES_H_
