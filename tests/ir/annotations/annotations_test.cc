// Tests the typed accessors and the survival rules, on ops that only bear the dialects' names.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"

#include "ir/annotations/keys.h"
#include "ir/annotations/survival.h"
#include "ir/annotations/verify.h"

using namespace mlir;
using namespace tir::annotation;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

namespace tir {
namespace {

const Annotation<List<Record<String, Optional<List<Float>>, Bool>>> kStages{{
    .name = "test.stages",
    .type = Record<String, Optional<List<Float>>, Bool>({"name"}, {"weights"}, {"on"}),
    .carriers = {"tir.block"},
    .doc = "Nests every kind of type.",
}};

class Annotations : public testing::Test {
protected:
  Annotations() {
    context.loadDialect<func::FuncDialect>();
    context.allowUnregisteredDialects();
    context.getDiagEngine().registerHandler([this](Diagnostic &diagnostic) {
      messages.push_back(diagnostic.str());
      for (Diagnostic &note : diagnostic.getNotes())
        messages.push_back(note.str());
    });
  }

  Operation *parse(const std::string &text) {
    modules.push_back(parseSourceString<ModuleOp>(text, &context));
    return &modules.back()->getBody()->front();
  }
  Operation *make(const std::string &name, const std::string &attributes = "") {
    return parse("%0 = \"" + name + "\"() {" + attributes + "} : () -> i1");
  }
  Operation *block(const std::string &attributes = "") {
    Operation *op = make("tir.block", attributes);
    op->setAttr("name", StringAttr::get(&context, "C"));
    return op;
  }
  /// What is said of `text` as the value of `key`, after "must be TYPE, but".
  std::string complaint(const AnnotationKey &key, StringRef text) {
    messages.clear();
    if (succeeded(key.verify(block(), parseAttribute(text, &context))))
      return "";
    return StringRef(llvm::join(messages, "; ")).split(", but ").second.str();
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  std::vector<OwningOpRef<ModuleOp>> modules;
  std::vector<std::string> messages;
};

TEST_F(Annotations, GetGivesValueAbsenceOrError) {
  EXPECT_EQ(*kWriteCacheLevels.get(block("tir.write_cache_levels = [1, 2 : i32]")),
            std::vector<int64_t>({1, 2}));
  EXPECT_EQ(*kWriteCacheLevels.get(block()), std::nullopt);
  EXPECT_EQ(*kUnroll.getOr(block(), 7), 7);
  EXPECT_TRUE(*kNoFuse.getOr(make("relax.add", "tir.no_fuse"), false));
  EXPECT_THAT(messages, IsEmpty());

  EXPECT_TRUE(failed(kWriteCacheLevels.get(block(R"(tir.write_cache_levels = "[1, 2]")"))));
  EXPECT_THAT(messages, ElementsAre("annotation 'tir.write_cache_levels' on block \"C\" must be a "
                                    "list of integers, but is the string \"[1, 2]\"",
                                    "remove the quotes: [1, 2]"));
}

TEST_F(Annotations, TakeRemoves) {
  Operation *op = make("relax.add", R"(tir.placement = "device")");
  EXPECT_EQ(*kPlacement.take(op), Placement::Device);
  EXPECT_EQ(*kPlacement.take(op), std::nullopt);
}

TEST_F(Annotations, SetRefusesAndChangesNothing) {
  Operation *op = block("tir.unroll = 2");
  EXPECT_TRUE(failed(kUnroll.set(op, 65)));
  EXPECT_TRUE(failed(kTileSizes.set(op, {4, 0})));
  EXPECT_TRUE(failed(kNoFuse.set(op, true)));
  EXPECT_TRUE(failed(setAnnotation(op, "tir.unroll", BoolAttr::get(&context, true))));
  EXPECT_TRUE(failed(setAnnotation(op, "unrol", UnitAttr::get(&context))));
  EXPECT_THAT(messages,
              ElementsAre(HasSubstr("must be an integer from 1 to 64, but is the integer 65"),
                          HasSubstr("integers of at least 1, but element 1 is the integer 0"),
                          HasSubstr("belongs on relax operators, but is on block \"C\""),
                          HasSubstr("must be an integer, but is the boolean true"),
                          "unknown annotation 'unrol' on block \"C\"",
                          "did you mean 'tir.unroll'?"));
  EXPECT_EQ(*kUnroll.get(op), 2);
  EXPECT_EQ(op->getAttrs().size(), 2U);
}

TEST_F(Annotations, NestedValuesRoundTrip) {
  Operation *op = block();
  decltype(kStages)::Value value = {{"load", std::vector{0.1, -2.0}, true},
                                    {"store", std::nullopt, false}};
  ASSERT_TRUE(succeeded(kStages.set(op, value)));
  EXPECT_EQ(*kStages.get(op), value);
  EXPECT_EQ(*kStages.get(block(R"(test.stages = [{name = "store", on = false}])")),
            std::vector{value[1]});
}

TEST_F(Annotations, NamesThePartThatIsWrong) {
  EXPECT_EQ(
      complaint(kStages, R"([{name = "a", on = true, weights = [1.0, 2]}])"),
      "element 1 of field 'weights' of element 0 is the integer 2; write it with a point: 2.0");
  EXPECT_EQ(complaint(kStages, "[{on = true}]"), "field 'name' of element 0 is missing");
  EXPECT_EQ(
      complaint(kStages, "[{nmae = true}]"),
      "element 0 is the record {nmae = true} with the unknown field 'nmae'; did you mean 'name'?");
  EXPECT_EQ(complaint(kUnroll, "[4]"), "is the list [4]; remove the brackets: 4");
  EXPECT_EQ(complaint(kTileSizes, "array<i64: 4, 8>"),
            "is the attribute array<i64: 4, 8>; write it as a list: [4, 8]");
}

TEST_F(Annotations, WideIntegersDoNotWrapIntoRange) {
  EXPECT_EQ(complaint(kUnroll, "18446744073709551617 : i128"),
            "is the integer 18446744073709551617");
  EXPECT_EQ(complaint(kTileSizes, "[9223372036854775808 : ui64]"),
            "element 0 is the integer 9223372036854775808");
  EXPECT_EQ(*kTileSizes.get(block("tir.tile_sizes = [200 : ui8]")), std::vector<int64_t>{200});
}

TEST_F(Annotations, StandOnArguments) {
  Operation *function = parse(R"(func.func private @f(i1, i1 {tir.name = "b"}) -> i1)");
  EXPECT_TRUE(succeeded(kLayoutFree.set(Site::argument(function, 1), true)));
  EXPECT_FALSE(kLayoutFree.isOn(Site::argument(function, 0)));
  EXPECT_TRUE(failed(kLayoutFree.set(Site::result(function, 0), true)));
  warnUnusedAnnotations(function);
  EXPECT_THAT(messages, ElementsAre(HasSubstr("but is on result 0 of @f"),
                                    HasSubstr("on argument \"b\" of @f had no effect")));
  EXPECT_EQ(*kName.get(Site::argument(function, 1)), "b");
}

TEST_F(Annotations, LoweringSortsKeysByWhereTheyMayStand) {
  Operation *matmul = make("relax.matmul", "tir.unroll = 4, tir.no_fuse");
  Operation *main = block(), *call = make("relax.call_tir");
  ASSERT_TRUE(succeeded(carryAnnotations(matmul, main)));
  ASSERT_TRUE(succeeded(carryAnnotations(matmul, call)));
  EXPECT_EQ(*kUnroll.get(main), 4);
  EXPECT_TRUE(kNoFuse.isOn(call));
  EXPECT_FALSE(kNoFuse.isOn(main) || kUnroll.isOn(call));
  EXPECT_TRUE(matmul->getAttrs().empty());
  EXPECT_THAT(messages, IsEmpty());
}

TEST_F(Annotations, LoweringWarnsOnlyOfAValueThatLoses) {
  Operation *main = block("tir.unroll = 2");
  ASSERT_TRUE(succeeded(carryAnnotations(make("relax.matmul", "tir.unroll = 2 : i32"), main)));
  ASSERT_TRUE(succeeded(carryAnnotations(make("relax.matmul", "tir.unroll = 4"), main)));
  EXPECT_EQ(*kUnroll.get(main), 2);
  EXPECT_THAT(messages, ElementsAre(HasSubstr("had no effect: it became block \"C\"")));
}

TEST_F(Annotations, FusionSpreadsWhatMembersAgreeOn) {
  Operation *group = make("relax.call");
  Operation *device = make("relax.matmul", R"(tir.placement = "device", tir.unroll = 4)");
  Operation *host = make("relax.relu", R"(tir.placement = "host")");
  EXPECT_TRUE(annotationsAgree(device, group));
  EXPECT_FALSE(annotationsAgree(device, host));
  ASSERT_TRUE(succeeded(carryAnnotations(device, group, Change::Fusion)));
  EXPECT_EQ(*kPlacement.get(group), Placement::Device);
  EXPECT_TRUE(kUnroll.isOn(device) && !kUnroll.isOn(group));
  EXPECT_TRUE(failed(carryAnnotations(host, group, Change::Fusion)));
  EXPECT_THAT(messages, ElementsAre(HasSubstr("is \"host\", but the group")));
}

TEST_F(Annotations, InliningSpreadsOrWarnsOnce) {
  Operation *call = make("relax.call", R"(tir.placement = "device", tir.unroll = 4)");
  Operation *plain = make("relax.add"), *placed = make("relax.add", R"(tir.placement = "host")");
  for (Operation *inlined : {plain, placed})
    ASSERT_TRUE(succeeded(carryAnnotations(call, inlined, Change::Inlining)));
  EXPECT_EQ(*kPlacement.get(plain), Placement::Device);
  EXPECT_EQ(*kPlacement.get(placed), Placement::Host);
  EXPECT_FALSE(kUnroll.isOn(plain));
  EXPECT_THAT(messages, ElementsAre(HasSubstr("'tir.unroll' on 'relax.call' had no effect")));
}

} // namespace
} // namespace tir
