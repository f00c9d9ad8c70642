// Loading: what is accepted, and that everything else is refused by its cause.

#include <cstddef>
#include <elf.h>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

#include "runtime/module/module.h"
#include "runtime/signature.h"
#include "tests/runtime/expect.h"

namespace tir::runtime {
namespace {

namespace fs = std::filesystem;

constexpr const char *kMany = "tests/runtime/many_functions.so";
constexpr const char *kOne = "tests/runtime/one_function.so";

std::string contentsOf(const std::string &path) {
  std::ifstream stream(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(stream), {}};
}

/// Replaces the file, as a linker does.
std::string install(const std::string &contents) {
  std::string path = testing::TempDir() + "model.so";
  fs::remove(path);
  std::ofstream(path, std::ios::binary) << contents;
  return path;
}

std::string patched(size_t offset, char byte) {
  return contentsOf(kOne).replace(offset, 1, 1, byte);
}

size_t descriptorOffset() {
  return contentsOf(kOne).find(std::string("\0TIRART\0", 8) + char{TIR_ABI_VERSION});
}

TEST(Module, FindsFunctionsAndPrintsSignatures) {
  Result<Module> module = Module::load(kMany);
  ASSERT_THAT(module, IsOk());
  EXPECT_EQ(signatureText(**module->function("fourth")),
            "fourth(x: f32[n * 4], n: i64) -> (y: f32[n])");
  EXPECT_THAT(module->function("mian"),
              FailsWith("no function 'mian'; the artifact has exp_bias(x: f32[n, 3], bias: f32)"));
}

TEST(Module, TakesABareNameFromTheCurrentFolder) {
  fs::path before = fs::current_path();
  fs::current_path(fs::path(kOne).parent_path());
  EXPECT_THAT(Module::load("one_function.so"), IsOk());
  fs::current_path(before);
}

TEST(Module, LoadsTheNewCodeOfAReplacedFile) {
  Result<Module> old = Module::load(install(contentsOf(kOne)));
  ASSERT_THAT(old, IsOk());
  Result<Module> fresh = Module::load(install(contentsOf(kMany)));
  ASSERT_THAT(fresh, IsOk());
  EXPECT_EQ(old->functions().size(), 1u);
  EXPECT_THAT(fresh->function("gather"), IsOk());
}

TEST(Module, StaysLoadedWhileACopyLives) {
  Module copy = *Module::load(kOne);
  EXPECT_STREQ(copy.functions()[0].name, "exp_bias");
}

TEST(Module, RefusesWhatIsNoArtifact) {
  EXPECT_THAT(Module::load("absent.so"), FailsWith("No such file"));
  EXPECT_THAT(Module::load("tests"), FailsWith("this is a folder"));
  EXPECT_THAT(Module::load(install("")), FailsWith("the file is empty"));
  EXPECT_THAT(Module::load(install("relax.func @main()")), FailsWith("not a shared library"));
  EXPECT_THAT(Module::load(install(patched(EI_CLASS, ELFCLASS32))), FailsWith("64-bit"));
  EXPECT_THAT(Module::load(install(patched(offsetof(Elf64_Ehdr, e_type), ET_REL))),
              FailsWith("an object file"));
}

TEST(Module, RefusesAnOrdinaryLibraryWithoutRunningIt) {
  EXPECT_THAT(Module::load("tests/runtime/foreign.so"), FailsWith("no section .tir.descriptor"));
}

TEST(Module, RefusesEveryTruncation) {
  std::string whole = contentsOf(kOne);
  for (size_t size = 1; size < whole.size(); size += 1 + size / 16)
    EXPECT_THAT(Module::load(install(whole.substr(0, size))), FailsWith("truncated")) << size;
  whole.pop_back();
  EXPECT_THAT(Module::load(install(whole)), FailsWith("truncated"));
}

TEST(Module, RefusesAnotherArchitectureOrFormat) {
  EXPECT_THAT(Module::load(install(patched(offsetof(Elf64_Ehdr, e_machine), char(EM_AARCH64)))),
              FailsWith("is for AArch64, but this machine is x86-64"));
  EXPECT_THAT(Module::load(install(patched(descriptorOffset() + 1, 'X'))), FailsWith("magic"));
  for (int version : {1, 2, 5})
    EXPECT_THAT(Module::load(install(patched(descriptorOffset() + 8, char(version)))),
                FailsWith(concat("ABI version ", version,
                                 ", but this runtime reads only 3 to 4; compile it again")));
}

class Descriptor : public testing::Test {
protected:
  void SetUp() override { descriptor.functions = &function; }
  Result<Module> wrap() const { return Module::fromDescriptor(&descriptor); }

  Module module = *Module::load(kOne);
  TirDescriptor descriptor = module.descriptor();
  TirFunction function = module.functions()[0];
};

TEST_F(Descriptor, IsWrappedInPlace) {
  ASSERT_THAT(wrap(), IsOk());
  EXPECT_EQ(*wrap()->function("exp_bias"), &function);
  EXPECT_THAT(Module::fromDescriptor(nullptr), FailsWith("null"));
}

TEST_F(Descriptor, NamesTheMissingFeatures) {
  descriptor.features = "sse3,warp9,popcnt,neon";
  EXPECT_THAT(wrap(), FailsWith("this machine lacks: warp9, neon;"));
}

TEST_F(Descriptor, NamesAnUnknownRequirement) {
  TirRequirement requirement{"extern", "cblas_sgemm"};
  descriptor.num_requirements = 1;
  descriptor.requirements = &requirement;
  EXPECT_THAT(wrap(), FailsWith("needs extern 'cblas_sgemm'"));
}

TEST_F(Descriptor, HasWellFormedSizes) {
  constexpr TirSizeStep kPush{TIR_SIZE_CONSTANT, 1};
  for (const std::vector<TirSizeStep> &steps :
       std::vector<std::vector<TirSizeStep>>{{},
                                             {kPush, kPush},
                                             {kPush, {TIR_SIZE_ADD}},
                                             {{TIR_SIZE_SYMBOL, 1}},
                                             {kPush, kPush, {99}}}) {
    function.workspace_bytes = {"?", int64_t(steps.size()), steps.data()};
    EXPECT_THAT(wrap(), FailsWith("the workspace size of 'exp_bias' is malformed"));
  }
}

TEST_F(Descriptor, BindsEverySymbol) {
  function.num_inputs = 0;
  EXPECT_THAT(wrap(), FailsWith("no input of 'exp_bias' determines the size 'n'"));
}

} // namespace
} // namespace tir::runtime
