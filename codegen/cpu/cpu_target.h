// The target `cpu`, which is also the host of every other.

#ifndef TIR_CODEGEN_CPU_CPU_TARGET_H_
#define TIR_CODEGEN_CPU_CPU_TARGET_H_

#include "codegen/cpu/processor.h"
#include "codegen/cpu/provenance.h"

namespace tir {

void registerCpuTarget();

namespace cpu {

/// A target whose artifacts the runtime loads. A module inside the one that it emits holds what the
/// host hands to a device, and has such a target too.
class HostedTarget : public Target {
public:
  HostedTarget(TargetDescription description, Processor host)
      : Target(std::move(description)), host(std::move(host)) {}

  const Processor &getHost() const { return host; }

  mlir::LogicalResult emit(mlir::ModuleOp module, const EmitOptions &options,
                           mlir::TimingScope &timing) const final;

  /// Leaves only the host's code in the module, and puts the rest in `device`.
  virtual mlir::LogicalResult extractDeviceCode(mlir::ModuleOp, const Manifest &,
                                                const EmitOptions &,
                                                std::optional<DeviceCode> &device) const {
    return mlir::success();
  }

private:
  Processor host;
};

} // namespace cpu
} // namespace tir

#endif // TIR_CODEGEN_CPU_CPU_TARGET_H_
