// How a plugin adds a device: it inherits a family's schedules, and brings a code generator. The
// artifact's kernels then run through the TirDriver that has the device's name.

#ifndef TIR_CODEGEN_DEVICE_H_
#define TIR_CODEGEN_DEVICE_H_

#include "codegen/device_code.h"
#include "codegen/target.h"
#include "passes/patterns/pattern.h"

namespace tir {

enum class Family {
  ScalarCpu, ///< A group is one thread, and no value is a vector.
  VectorCpu, ///< Likewise, with vectors of `vectorBytes`.
  Gpu,       ///< Groups of threads, with shared memory and barriers.
};

class DeviceGenerator {
public:
  virtual ~DeviceGenerator() = default;

  /// May change what the family gave: sizes, limits and the list of rules.
  virtual void describe(TargetDescription &description) const {}

  /// If there are any, the device runs only their matches, and the host everything else.
  virtual std::vector<pattern::GraphPattern> getClaims() const { return {}; }

  /// Sets `device.code`. Errors are diagnostics.
  ///
  /// `kernels` has a `func.func` for each of `device.kernels`, of that name, with ops of scf,
  /// arith, math, memref, vector and gpu. It takes a memref for each 'p' and 'f' of its arguments
  /// and an i64 for each 'w', and finds its place by `gpu.block_id` and `gpu.thread_id`. A memref
  /// is a bare pointer with one index, whatever size its type has. A check that fails calls
  /// `@tir_fail(flag, number)`, which must store the number in the flag if that holds 0.
  virtual mlir::LogicalResult generate(mlir::ModuleOp kernels, DeviceCode &device) const = 0;
};

struct DeviceKind {
  std::string name;
  Family family;
  /// Without the dash. It also takes `mtriple`, `mcpu` and `mattr`, for its host.
  std::vector<std::string> options;
  /// Of the file in which `--dump-dir` puts the code, such as ".c".
  std::string suffix;
  std::function<llvm::Expected<std::unique_ptr<DeviceGenerator>>(const TargetOptions &)> create;
};

/// Registers it as a target.
void registerDevice(DeviceKind kind);

} // namespace tir

#endif // TIR_CODEGEN_DEVICE_H_
