// What the functions of a loaded module lead to.

#ifndef TIR_RUNTIME_LINKS_H_
#define TIR_RUNTIME_LINKS_H_

#include <memory>
#include <vector>

#include "runtime/abi.h"
#include "runtime/device/program.h"
#include "runtime/external.h"

namespace tir::runtime {

struct Links {
  /// One for each requirement that is a function.
  std::vector<External> externals;
  /// Null if the host runs everything.
  std::shared_ptr<const DeviceProgram> device;
};

/// Null if the artifact has no requirements, or was only inspected.
inline const Links *linksOf(const TirFunction &function) {
  return static_cast<const Links *>(function.externals);
}

inline const DeviceProgram *deviceOf(const TirFunction &function) {
  return linksOf(function) ? linksOf(function)->device.get() : nullptr;
}

} // namespace tir::runtime

#endif // TIR_RUNTIME_LINKS_H_
