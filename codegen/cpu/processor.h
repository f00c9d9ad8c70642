// The processor that the options of a `cpu` spec stand for.

#ifndef TIR_CODEGEN_CPU_PROCESSOR_H_
#define TIR_CODEGEN_CPU_PROCESSOR_H_

#include <cstdint>
#include <string>
#include <vector>

#include "llvm/Support/Error.h"

#include "codegen/target.h"
#include "ir/target/description.h"

namespace tir::cpu {

struct Processor {
  /// The names of the options that `parse` reads.
  static std::vector<std::string> getOptionNames();
  /// With no options, this machine.
  static llvm::Expected<Processor> parse(const TargetOptions &options);

  bool isArm() const { return triple.starts_with("aarch64"); }
  bool has(llvm::StringRef feature) const;
  bool hasFma() const { return isArm() || has("fma"); }
  /// Whether it has instructions between f16 and f32.
  bool convertsHalves() const { return isArm() || has("f16c"); }
  int64_t getVectorBytes() const;
  /// See TargetDescription::dotDepth. It holds for vectors of every width.
  int64_t getDotDepth() const;
  TargetDescription describe() const;

  std::string triple;
  /// In LLVM's spelling. It steers the choice among instructions, and allows none by itself.
  std::string name;
  /// All that code may use beyond the triple's baseline. The runtime can test for each of them.
  std::vector<std::string> features;
  int64_t l1Bytes = 0;
  int64_t l2Bytes = 0;
};

} // namespace tir::cpu

#endif // TIR_CODEGEN_CPU_PROCESSOR_H_
