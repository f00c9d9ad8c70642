// What the targets of the GPU family share: their rules, their host, and the form of their
// artifacts.

#ifndef TIR_CODEGEN_GPU_GPU_TARGET_H_
#define TIR_CODEGEN_GPU_GPU_TARGET_H_

#include "codegen/cpu/cpu_target.h"

namespace tir::pattern {
class GraphPattern;
} // namespace tir::pattern

namespace tir::gpu {

/// Reads the options of a spec, and spells them out again. It keeps the first error.
class SpecReader {
public:
  SpecReader(llvm::StringRef kind, const TargetOptions &options) : options(options), spec(kind) {}

  /// Those of the host, or those that every GPU target takes, after `own`.
  static std::vector<std::string> withHostOptions(std::vector<std::string> own);
  static std::vector<std::string> withCommonOptions(std::vector<std::string> own);

  /// One of the choices, by default `usual` or else the first.
  std::string choose(llvm::StringRef name, llvm::ArrayRef<llvm::StringRef> choices,
                     llvm::StringRef usual = "");
  bool isSet(llvm::StringRef name, bool usual = false);
  /// An option that may be any text, or an empty string.
  std::string getText(llvm::StringRef name);
  /// Applies the options that every GPU target takes.
  void readLimits(GpuDescription &gpu, int64_t maxSharedBytes);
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

class GpuTarget : public cpu::HostedTarget {
public:
  explicit GpuTarget(SpecReader::Result spec)
      : HostedTarget(std::move(spec.description), std::move(spec.host)) {}

  /// If there are any, the device runs only their matches.
  virtual std::vector<pattern::GraphPattern> getClaims() const;

  mlir::LogicalResult extractDeviceCode(mlir::ModuleOp module, const Manifest &manifest,
                                        const EmitOptions &options,
                                        std::optional<DeviceCode> &device) const final;

protected:
  /// Fills in the rest of `device` from what extractKernels gives, and returns the suffix of a file
  /// of its code.
  virtual mlir::FailureOr<llvm::StringRef> emitKernels(mlir::ModuleOp kernels,
                                                       DeviceCode &device) const = 0;

  /// Reports a kernel whose arguments take more than `limit` bytes.
  static mlir::LogicalResult checkArguments(mlir::ModuleOp kernels, const DeviceCode &device,
                                            int64_t bytesPerAddress, int64_t limit);
};

} // namespace tir::gpu

#endif // TIR_CODEGEN_GPU_GPU_TARGET_H_
