// The dialects and passes that the tools know.

#ifndef TIR_DRIVER_REGISTRY_H_
#define TIR_DRIVER_REGISTRY_H_

#include "mlir/IR/DialectRegistry.h"

namespace tir {

/// Adds our dialects, the upstream ones that they lower to, and those of the plugins loaded so far.
void registerDialects(mlir::DialectRegistry &registry);

/// Makes every pass, pipeline and built-in target known by its name.
void registerPasses();

} // namespace tir

#endif // TIR_DRIVER_REGISTRY_H_
