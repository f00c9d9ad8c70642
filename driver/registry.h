// The dialects and passes that the tools know.

#ifndef TIR_DRIVER_REGISTRY_H_
#define TIR_DRIVER_REGISTRY_H_

#include "mlir/IR/DialectRegistry.h"

namespace tir {

/// Adds our dialects, the upstream ones that they lower to, and those of the plugins loaded so far.
void registerDialects(mlir::DialectRegistry &registry);

/// Makes every pass known by its name, to pipelines in text and to the command line.
void registerPasses();

} // namespace tir

#endif // TIR_DRIVER_REGISTRY_H_
