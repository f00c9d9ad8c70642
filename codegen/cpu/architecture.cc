// Asks LLVM's tables about the processors of each architecture.

#include "codegen/cpu/architecture.h"

#include "llvm/TargetParser/AArch64TargetParser.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace llvm;

namespace tir::cpu {
namespace {

constexpr StringRef kX86Features[] = {
    "sse3",       "ssse3",       "sse4.1",     "sse4.2",     "popcnt",     "avx",
    "avx2",       "fma",         "f16c",       "bmi",        "bmi2",       "lzcnt",
    "movbe",      "avx512f",     "avx512vl",   "avx512bw",   "avx512dq",   "avx512cd",
    "avx512vbmi", "avx512vbmi2", "avx512vnni", "avx512bf16", "avx512fp16", "avxvnni"};

/// NEON is part of the baseline.
constexpr StringRef kArmFeatures[] = {"fullfp16", "dotprod", "rdm", "lse"};

void setX86Feature(FeatureSet &features, StringRef name, bool enabled) {
  features[name] = enabled;
  X86::updateImpliedFeatures(name, enabled, features);
}

FeatureSet getX86Features(StringRef processor) {
  SmallVector<StringRef> names;
  X86::getFeaturesForCPU(processor, names);
  FeatureSet features;
  for (StringRef name : names)
    setX86Feature(features, name, true);
  return features;
}

FeatureSet getArmFeatures(StringRef processor) {
  AArch64::ExtensionSet extensions;
  extensions.addCPUDefaults(*AArch64::parseCpu(processor));
  std::vector<StringRef> names;
  extensions.toLLVMFeatureList(names);
  FeatureSet features;
  for (StringRef name : names)
    features[name.drop_front()] = name.starts_with('+');
  return features;
}

} // namespace

const Architecture &getArchitecture(bool isArm) {
  static const Architecture x86{"x86-64", kX86Features,
                                [](SmallVectorImpl<StringRef> &names) {
                                  X86::fillValidCPUArchList(names, /*Only64Bit=*/true);
                                },
                                getX86Features, setX86Feature};
  static const Architecture arm{
      "generic", kArmFeatures, AArch64::fillValidCPUArchList, getArmFeatures,
      [](FeatureSet &features, StringRef name, bool enabled) { features[name] = enabled; }};
  return isArm ? arm : x86;
}

} // namespace tir::cpu
