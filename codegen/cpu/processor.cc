// Works out the instruction sets and caches of a processor from its name, or from this machine.

#include "codegen/cpu/processor.h"

#include <unistd.h>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

#include "codegen/cpu/architecture.h"

using namespace llvm;

namespace tir::cpu {
namespace {

/// The one spelling of a triple that artifacts use.
Expected<std::string> parseTriple(StringRef text) {
  Triple triple(Triple::normalize(text));
  if (triple.isOSLinux() && triple.getArch() == Triple::x86_64 && !triple.isX32() &&
      !triple.isAndroid())
    return "x86_64-unknown-linux-gnu";
  if (triple.isOSLinux() && triple.getArch() == Triple::aarch64 &&
      triple.getEnvironment() != Triple::GNUILP32)
    return triple.isAndroid() ? "aarch64-unknown-linux-android" : "aarch64-unknown-linux-gnu";
  return createStringError("cannot compile for '" + text +
                           "': the supported triples are x86_64-linux-gnu, aarch64-linux-gnu and "
                           "aarch64-linux-android");
}

/// A processor that is newer than LLVM has no name, but its features still count.
Expected<std::string> parseName(StringRef name, const Architecture &architecture, bool isHosts) {
  SmallVector<StringRef> names = {"baseline", "native"};
  architecture.listProcessors(names);
  if (!is_contained(names, name))
    return unknownInSpec("CPU", name, names);
  if (name == "native" && !isHosts)
    return createStringError("-mcpu=native names this machine's processor, but -mtriple another "
                             "kind of machine; name the processor, or leave -mcpu out");
  if (name == "native")
    name = is_contained(names, sys::getHostCPUName()) ? sys::getHostCPUName() : "baseline";
  return (name == "baseline" ? architecture.baseline : name).str();
}

/// Applies a list such as `+avx2,-fma` from left to right.
Error changeFeatures(FeatureSet &features, StringRef changes, const Architecture &architecture) {
  SmallVector<StringRef> words;
  SplitString(changes, words, ",");
  for (StringRef word : words) {
    if (!word.starts_with('+') && !word.starts_with('-'))
      return createStringError("'" + word + "' in -mattr needs a sign, as in -mattr=+avx2,-fma");
    if (word == "+neon" && architecture.baseline == "generic")
      continue;
    if (!is_contained(architecture.features, word.drop_front()))
      return unknownInSpec("CPU feature", word.drop_front(), architecture.features);
    architecture.setFeature(features, word.drop_front(), word.starts_with('+'));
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
  std::string own = sys::getProcessTriple();
  Expected<std::string> triple =
      parseTriple(options.contains("mtriple") ? options.at("mtriple") : own);
  if (!triple)
    return triple.takeError();
  Processor processor{.triple = *triple};
  const Architecture &architecture = getArchitecture(processor.isArm());
  bool isHosts = Triple(*triple).getArch() == Triple(own).getArch();
  std::string cpu = options.contains("mcpu") ? options.at("mcpu") : isHosts ? "native" : "baseline";
  if (Error error = parseName(cpu, architecture, isHosts).moveInto(processor.name))
    return error;

  bool isHost = cpu == "native";
  FeatureSet enabled =
      isHost ? sys::getHostCPUFeatures() : architecture.getFeaturesOf(processor.name);
  if (Error error = changeFeatures(enabled, options.lookup("mattr"), architecture))
    return error;
  for (StringRef feature : architecture.features)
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

int64_t Processor::getDotDepth() const {
  if (has("avx512f"))
    return !has("avx512bw") ? 1 : has("avx512vnni") && has("avx512vl") ? 4 : 2;
  if (isArm() || has("avx") != has("avx2"))
    return 1;
  return has("avxvnni") ? 4 : 2;
}

TargetDescription Processor::describe() const {
  const Architecture &architecture = getArchitecture(isArm());
  FeatureSet usual = architecture.getFeaturesOf(name);
  SmallVector<std::string> changes;
  for (StringRef feature : architecture.features)
    if (has(feature) != usual.lookup(feature))
      changes.push_back(((has(feature) ? "+" : "-") + feature).str());

  std::string spec = "cpu -mtriple=" + triple + " -mcpu=" + name;
  if (!changes.empty())
    spec += " -mattr=" + join(changes, ",");
  spec += " -l1-bytes=" + itostr(l1Bytes) + " -l2-bytes=" + itostr(l2Bytes);
  return {.spec = spec,
          .rules = {"contraction", "reduction", "elementwise", "fallback"},
          .vectorBytes = getVectorBytes(),
          .vectorRegisters = isArm() || has("avx512f") ? 32 : 16,
          .hasFma = hasFma(),
          .dotDepth = getDotDepth(),
          .l1Bytes = l1Bytes,
          .l2Bytes = l2Bytes};
}

} // namespace tir::cpu
