// Finds the external functions of an artifact in the shared libraries of --library.

#ifndef TIR_TOOLS_RUN_LIBRARIES_H_
#define TIR_TOOLS_RUN_LIBRARIES_H_

#include <span>
#include <string>

#include "runtime/module.h"
#include "runtime/status.h"

namespace tir::run {

/// Makes an inspected module ready to be called. The first library that has a function gives it.
runtime::Result<runtime::Module> linkLibraries(const runtime::Module &module,
                                               std::span<const std::string> paths,
                                               const runtime::DeviceOptions &device);

} // namespace tir::run

#endif // TIR_TOOLS_RUN_LIBRARIES_H_
