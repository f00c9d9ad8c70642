// What passes know of the machine that they compile for. It stands on the module, as `tir.target`.

#ifndef TIR_IR_TARGET_DESCRIPTION_H_
#define TIR_IR_TARGET_DESCRIPTION_H_

#include <optional>
#include <string>
#include <vector>

#include "mlir/IR/BuiltinOps.h"

namespace tir {

/// A GPU runs a kernel as groups of threads, each of which has some memory to share.
struct GpuDescription {
  /// Of one group.
  int64_t maxThreads = 256;
  int64_t sharedBytes = 32 << 10;
  /// How many threads a group has where a rule is free to choose.
  int64_t preferredThreads = 256;
  /// The threads that run in step.
  int64_t warpSize = 32;
  /// How many groups keep the whole device busy, at one for each core.
  int64_t cores = 32;
  /// Whether shared memory is faster than a cache, so that copying tiles to it pays.
  bool hasFastSharedMemory = true;
  /// Whether kernels may exchange registers within a warp, copy to shared memory in the
  /// background, and use matrix instructions on f16 and bf16, and on f32 at the precision of TF32.
  bool hasShuffles = false;
  bool hasAsyncCopies = false;
  bool hasTensorCores = false;
  bool allowsTf32 = false;
  /// Whether four warps together can multiply tiles straight from shared memory.
  bool hasWgmma = false;
};

/// What a target's rules and emitter can make use of. A pass that prepares one of these does
/// nothing for a target that lacks it.
enum class Capability {
  Layouts,              ///< Blocked channels and packed weights.
  Winograd,             ///< Winograd's convolutions.
  Bands,                ///< Two layers in one kernel, a band of the image at a time.
  BatchSlices,          ///< Several layers, a few items of the batch at a time.
  InPlaceConcatenation, ///< Kernels that write into a part of their consumer's buffer.
  ScheduleSteps,        ///< Rules that are steps, which `--tir-print-schedule` can print.
};

struct TargetDescription {
  static constexpr llvm::StringLiteral kAttributeName = "tir.target";

  /// As `--target` takes it, with every default spelled out.
  std::string spec;
  /// The names of the rules that schedule a block, in the order in which they are tried.
  std::vector<std::string> rules;

  int64_t vectorBytes = 16;
  int64_t vectorRegisters = 16;
  bool hasFma = false;
  /// The most products that one instruction adds to each i32 of a vector: 2 of i16 by i16, or also
  /// 4 of ui8 by i8.
  int64_t dotDepth = 1;
  /// Of one core.
  int64_t l1Bytes = 32 << 10;
  int64_t l2Bytes = 512 << 10;
  /// If there is one, it runs every block and holds every buffer.
  std::optional<GpuDescription> gpu;
  /// If they are not stated, a CPU has them all, and a device only ScheduleSteps.
  std::optional<std::vector<Capability>> capabilities;

  bool has(Capability capability) const {
    return capabilities ? llvm::is_contained(*capabilities, capability)
                        : !gpu || capability == Capability::ScheduleSteps;
  }

  /// That of the module that is or holds `op`. If it has none, the error names the pass to run.
  static mlir::FailureOr<TargetDescription> of(mlir::Operation *op);
  /// Likewise, but a module without one gets the least that a CPU has.
  static mlir::FailureOr<TargetDescription> ofOrDefault(mlir::ModuleOp module);
  void attachTo(mlir::ModuleOp module) const;
};

} // namespace tir

#endif // TIR_IR_TARGET_DESCRIPTION_H_
