// What differs between x86-64 and AArch64 in naming a processor.

#ifndef TIR_CODEGEN_CPU_ARCHITECTURE_H_
#define TIR_CODEGEN_CPU_ARCHITECTURE_H_

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"

namespace tir::cpu {

using FeatureSet = llvm::StringMap<bool>;

struct Architecture {
  /// The processor whose code runs on all others.
  llvm::StringRef baseline;
  /// Those that runtime/cpu_features.cc tests for.
  llvm::ArrayRef<llvm::StringRef> features;
  void (*listProcessors)(llvm::SmallVectorImpl<llvm::StringRef> &names);
  FeatureSet (*getFeaturesOf)(llvm::StringRef processor);
  /// With those that it implies, or that imply it.
  void (*setFeature)(FeatureSet &features, llvm::StringRef name, bool enabled);
};

const Architecture &getArchitecture(bool isArm);

} // namespace tir::cpu

#endif // TIR_CODEGEN_CPU_ARCHITECTURE_H_
