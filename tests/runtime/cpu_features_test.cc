// The runtime's view of the CPU agrees with the kernel's.

#include <fstream>
#include <map>
#include <string>

#include "gtest/gtest.h"

#include "runtime/cpu_features.h"

namespace tir::runtime {
namespace {

TEST(CpuFeatures, AgreeWithCpuinfo) {
  std::ifstream cpuinfo("/proc/cpuinfo");
  std::string flags;
  while (std::getline(cpuinfo, flags) && !flags.starts_with("flags")) {
  }
  flags += " ";
  std::map<std::string, std::string> kernelNames{
      {"sse3", "pni"},
      {"sse4.1", "sse4_1"},
      {"sse4.2", "sse4_2"},
      {"bmi", "bmi1"},
      {"lzcnt", "abm"},
      {"avx512vbmi2", "avx512_vbmi2"},
      {"avx512vnni", "avx512_vnni"},
      {"avx512bf16", "avx512_bf16"},
      {"avx512fp16", "avx512_fp16"},
      {"avxvnni", "avx_vnni"},
  };
  for (const std::string &name : splitFeatures("ssse3,popcnt,avx,avx2,fma,f16c,bmi2,movbe,avx512f,"
                                               "avx512vl,avx512bw,avx512dq,avx512cd,avx512vbmi"))
    kernelNames[name] = name;
  ASSERT_EQ(kernelNames.size(), 24u);
  for (const auto &[name, kernelName] : kernelNames)
    EXPECT_EQ(hasCpuFeature(name), flags.find(" " + kernelName + " ") != std::string::npos) << name;
}

} // namespace
} // namespace tir::runtime
