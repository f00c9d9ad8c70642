// What the targets of the GPU family share: their rules, their host, and the form of their
// artifacts.

#ifndef TIR_CODEGEN_GPU_GPU_TARGET_H_
#define TIR_CODEGEN_GPU_GPU_TARGET_H_

#include "codegen/cpu/device_code.h"
#include "codegen/cpu/processor.h"
#include "codegen/target.h"

namespace tir::gpu {

/// Reads the options of a spec, and spells them out again. It keeps the first error.
class SpecReader {
public:
  SpecReader(llvm::StringRef kind, const TargetOptions &options) : options(options), spec(kind) {}

  /// Those that every GPU target takes, after `own`.
  static std::vector<std::string> withCommonOptions(std::vector<std::string> own);

  /// One of the choices, by default the first.
  std::string choose(llvm::StringRef name, llvm::ArrayRef<llvm::StringRef> choices);
  bool isSet(llvm::StringRef name);
  /// An option that the artifact does not depend on, or an empty string.
  std::string getPath(llvm::StringRef name);
  /// Applies the options that every GPU target takes.
  void readLimits(GpuDescription &gpu);
  void require(bool holds, const llvm::Twine &otherwise);

  struct Result {
    TargetDescription description;
    cpu::Processor host;
  };
  llvm::Expected<Result> finish(const GpuDescription &gpu);

private:
  void readNumber(llvm::StringRef name, int64_t &value, int64_t least, int64_t most);

  const TargetOptions &options;
  std::string spec;
  std::string complaint;
};

class GpuTarget : public Target {
public:
  explicit GpuTarget(SpecReader::Result spec)
      : Target(std::move(spec.description)), host(std::move(spec.host)) {}

  mlir::LogicalResult emit(mlir::ModuleOp module, const EmitOptions &options,
                           mlir::TimingScope &timing) const final;

protected:
  /// Fills in the rest of `device` from what extractKernels gives, and returns the suffix of a file
  /// of its code.
  virtual mlir::FailureOr<llvm::StringRef> emitKernels(mlir::ModuleOp kernels,
                                                       cpu::DeviceCode &device) const = 0;

  /// Reports a kernel whose arguments take more than `limit` bytes.
  static mlir::LogicalResult checkArguments(mlir::ModuleOp kernels, const cpu::DeviceCode &device,
                                            int64_t bytesPerAddress, int64_t limit);

private:
  cpu::Processor host;
};

} // namespace tir::gpu

#endif // TIR_CODEGEN_GPU_GPU_TARGET_H_
