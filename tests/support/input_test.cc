// Tests the limit on nesting, and reading a module as a library call.

#include <fstream>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "mlir/IR/Diagnostics.h"

#include "support/input.h"

namespace tir {
namespace {

std::string repeat(const std::string &text, size_t times = kMaxNesting + 1) {
  std::string result;
  while (times-- > 0)
    result += text;
  return result;
}

TEST(Nesting, CountsEveryKindOfBracket) {
  for (const char *opener : {"(", "[", "{", "tuple<", "tuple < ", "!a.b<() -> "}) {
    EXPECT_FALSE(findExcessiveNesting(repeat(opener, kMaxNesting - 1))) << opener;
    EXPECT_TRUE(findExcessiveNesting(repeat(opener))) << opener;
  }
  EXPECT_EQ(findExcessiveNesting(repeat("[")), kMaxNesting);
}

TEST(Nesting, IgnoresWhatDoesNotNest) {
  for (const char *text : {"[]", "a<b<c>>", "// ((\n", "\"(\\\"(\"", "tir.for i < n { %x }", ")>"})
    EXPECT_FALSE(findExcessiveNesting(repeat(text))) << text;
}

TEST(ReadModule, ParsesOrReportsThroughDiagnostics) {
  mlir::MLIRContext context;
  std::string message;
  mlir::ScopedDiagnosticHandler handler(&context, [&](mlir::Diagnostic &d) { message = d.str(); });
  std::string path = testing::TempDir() + "/input.mlir";

  EXPECT_FALSE(parseInput(path, &context));
  EXPECT_THAT(message, testing::HasSubstr("No such file"));

  std::ofstream(path) << "\xEF\xBB\xBFmodule @named {\r\n}\r\n";
  mlir::OwningOpRef<mlir::ModuleOp> module = parseInput(path, &context);
  ASSERT_TRUE(module);
  EXPECT_EQ(module->getName(), "named");
}

} // namespace
} // namespace tir
