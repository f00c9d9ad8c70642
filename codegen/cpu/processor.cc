// Works out the instruction sets and caches of an x86-64 processor from its name, or from this
// machine.

#include "codegen/cpu/processor.h"

#include <unistd.h>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace llvm;

namespace tir::cpu {
namespace {

constexpr StringLiteral kTriple = "x86_64-unknown-linux-gnu";

/// Those that runtime/cpu_features.cc tests for.
constexpr StringRef kFeatures[] = {
    "sse3",       "ssse3",       "sse4.1",     "sse4.2",     "popcnt",     "avx",
    "avx2",       "fma",         "f16c",       "bmi",        "bmi2",       "lzcnt",
    "movbe",      "avx512f",     "avx512vl",   "avx512bw",   "avx512dq",   "avx512cd",
    "avx512vbmi", "avx512vbmi2", "avx512vnni", "avx512bf16", "avx512fp16", "avxvnni"};

using FeatureSet = StringMap<bool>;

void setFeature(FeatureSet &features, StringRef name, bool enabled) {
  features[name] = enabled;
  X86::updateImpliedFeatures(name, enabled, features);
}

FeatureSet getFeaturesOf(StringRef cpu) {
  SmallVector<StringRef> names;
  X86::getFeaturesForCPU(cpu, names);
  FeatureSet features;
  for (StringRef name : names)
    setFeature(features, name, true);
  return features;
}

Error checkTriple(StringRef text) {
  Triple triple(Triple::normalize(text));
  if (triple.getArch() == Triple::x86_64 && triple.isOSLinux() && !triple.isX32() &&
      !triple.isAndroid())
    return Error::success();
  return createStringError("cannot compile for '" + text +
                           "': the only supported triple is x86_64-linux-gnu");
}

Error checkName(StringRef cpu) {
  SmallVector<StringRef> names = {"native"};
  X86::fillValidCPUArchList(names, /*Only64Bit=*/true);
  return is_contained(names, cpu) ? Error::success() : unknownInSpec("CPU", cpu, names);
}

/// A processor that is newer than LLVM has no name, but its features still count.
StringRef getHostName() {
  StringRef name = sys::getHostCPUName();
  return X86::parseArchX86(name, /*Only64Bit=*/true) == X86::CK_None ? "x86-64" : name;
}

/// Applies a list such as `+avx2,-fma` from left to right.
Error changeFeatures(FeatureSet &features, StringRef changes) {
  SmallVector<StringRef> words;
  SplitString(changes, words, ",");
  for (StringRef word : words) {
    if (!word.starts_with('+') && !word.starts_with('-'))
      return createStringError("'" + word + "' in -mattr needs a sign, as in -mattr=+avx2,-fma");
    if (!is_contained(kFeatures, word.drop_front()))
      return unknownInSpec("CPU feature", word.drop_front(), kFeatures);
    setFeature(features, word.drop_front(), word.starts_with('+'));
  }
  return Error::success();
}

/// The smallest that is common among processors of the kind.
int64_t getUsualL2Bytes(const Processor &processor) {
  if (processor.has("avx512f"))
    return 1 << 20;
  return StringRef(processor.name).starts_with("znver") ? 512 << 10 : 256 << 10;
}

/// `measured` is below 1 where the system does not tell.
Error setCacheBytes(int64_t &bytes, const TargetOptions &options, StringRef option,
                    int64_t measured, int64_t usual) {
  bytes = measured > 0 ? measured : usual;
  std::string text = options.lookup(option);
  if (text.empty() || (to_integer(text, bytes, 10) && bytes >= 1 << 10 && bytes <= 1 << 30))
    return Error::success();
  return createStringError("-" + option + " must be a number of bytes from 1024 to 1073741824, " +
                           "but is '" + text + "'");
}

} // namespace

std::vector<std::string> Processor::getOptionNames() {
  return {"mtriple", "mcpu", "mattr", "l1-bytes", "l2-bytes"};
}

Expected<Processor> Processor::parse(const TargetOptions &options) {
  std::string cpu = options.contains("mcpu") ? options.at("mcpu") : "native";
  bool isHost = cpu == "native";
  if (options.contains("mtriple"))
    if (Error error = checkTriple(options.at("mtriple")))
      return error;
  if (Error error = isHost ? checkTriple(sys::getProcessTriple()) : checkName(cpu))
    return error;

  Processor processor{.triple = kTriple.str(), .name = isHost ? getHostName().str() : cpu};
  FeatureSet enabled = isHost ? sys::getHostCPUFeatures() : getFeaturesOf(cpu);
  if (Error error = changeFeatures(enabled, options.lookup("mattr")))
    return error;
  for (StringRef feature : kFeatures)
    if (enabled.lookup(feature))
      processor.features.push_back(feature.str());

  if (Error error = setCacheBytes(processor.l1Bytes, options, "l1-bytes",
                                  isHost ? sysconf(_SC_LEVEL1_DCACHE_SIZE) : 0, 32 << 10))
    return error;
  if (Error error =
          setCacheBytes(processor.l2Bytes, options, "l2-bytes",
                        isHost ? sysconf(_SC_LEVEL2_CACHE_SIZE) : 0, getUsualL2Bytes(processor)))
    return error;
  return processor;
}

bool Processor::has(StringRef feature) const { return is_contained(features, feature); }

int64_t Processor::getVectorBytes() const { return has("avx512f") ? 64 : has("avx") ? 32 : 16; }

TargetDescription Processor::describe() const {
  FeatureSet usual = getFeaturesOf(name);
  SmallVector<std::string> changes;
  for (StringRef feature : kFeatures)
    if (has(feature) != usual.lookup(feature))
      changes.push_back(((has(feature) ? "+" : "-") + feature).str());

  std::string spec = "cpu -mtriple=" + triple + " -mcpu=" + name;
  if (!changes.empty())
    spec += " -mattr=" + join(changes, ",");
  spec += " -l1-bytes=" + itostr(l1Bytes) + " -l2-bytes=" + itostr(l2Bytes);
  return {.spec = spec,
          .rules = {"contraction", "reduction", "elementwise", "fallback"},
          .vectorBytes = getVectorBytes(),
          .vectorRegisters = has("avx512f") ? 32 : 16,
          .hasFma = has("fma"),
          .l1Bytes = l1Bytes,
          .l2Bytes = l2Bytes};
}

} // namespace tir::cpu
