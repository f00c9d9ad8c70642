// Tests matching, rewriting and the boundaries of matches.

#include "gtest/gtest.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"

#include "passes/patterns/parser.h"
#include "passes/patterns/subgraph.h"
#include "support/rewrite.h"

using namespace mlir;

namespace tir::pattern {
namespace {

using relax::AddOp;
using relax::ExpOp;
using relax::MultiplyOp;
using relax::ReluOp;

class Patterns : public testing::Test {
protected:
  /// A graph of %x and %y that returns %r. `T` is their type. Returns what defines %r.
  Operation *build(StringRef body, StringRef type = "tensor<[4, 4], f32>", StringRef sizes = "") {
    context.loadDialect<relax::RelaxDialect>();
    std::string text = "relax.func @f(%x: T, %y: T) -> T " + sizes.str() + "{" + body.str() +
                       " relax.return %r : T }";
    for (size_t at = 0; (at = text.find('T', at)) != std::string::npos;)
      text.replace(at, 1, type);
    module = parseSourceString<ModuleOp>(text, &context);
    graph = *module->getOps<relax::FuncOp>().begin();
    x = graph.getArgument(0);
    y = graph.getArgument(1);
    return root = graph.getReturn().getOperand(0).getDefiningOp();
  }

  Match match(StringRef text) { return parsePattern(text, &context).value().match(root); }
  std::string whyNot(StringRef text) { return match(text).getReason().str(); }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  OwningOpRef<ModuleOp> module;
  relax::FuncOp graph;
  Operation *root = nullptr;
  Value x, y;
};

TEST_F(Patterns, OneValueMayFeedTwoOperands) {
  build("%e = relax.exp %x : T  %r = relax.add %e, %e : T, T");
  for (const char *text : {"add(exp(_), exp(_))", "add(%e = exp(_), %e)"}) {
    Subgraph subgraph(match(text), OutsideUses::Refuse);
    ASSERT_TRUE(subgraph) << subgraph.getReason().str();
    EXPECT_EQ(subgraph.getOps().size(), 2U);
    EXPECT_EQ(subgraph.getInputs(), ArrayRef(x));
  }
  EXPECT_EQ(Subgraph(match("add(_, _)"), OutsideUses::Refuse).getInputs().size(), 1U);
  EXPECT_EQ(whyNot("add(exp!, _)"), "'relax.exp' must have one use");
}

TEST_F(Patterns, OnePatternIsOneValue) {
  build("%r = relax.subtract %x, %y : T, T");
  GraphPattern a = any();
  EXPECT_FALSE(op<relax::SubtractOp>(a, a.withRank(2)).match(root));
  EXPECT_EQ(whyNot("subtract(%a, %a)"),
            "argument 1 must be the same value as argument 0, which matched before");
}

TEST_F(Patterns, TakesBackAnOrderOfOperands) {
  build("%s = relax.add %x, %y : T, T  %r = relax.subtract %s, %y : T, T");
  Match found = match("subtract(add(%a, %b), %a)");
  ASSERT_TRUE(found);
  EXPECT_EQ(found["a"], y);
  EXPECT_EQ(found["b"], x);
  EXPECT_EQ(whyNot("subtract(_, add)"), "expected 'relax.add', but found argument 1");
}

TEST_F(Patterns, AlternativesLeaveNothingBehind) {
  build("%e = relax.exp %x : T  %r = relax.add %e, %y : T, T");
  Match found = match("add(exp(%a : [n, _]), const) | add(_, %b)");
  ASSERT_TRUE(found);
  EXPECT_EQ(found.getOps(), ArrayRef(root));
  EXPECT_FALSE(found["a"]);
  EXPECT_FALSE(found.getSize("n"));
  GraphPattern exp = op<ExpOp>();
  found = optional<ReluOp>(op<AddOp>(optional<ReluOp>(exp), any())).match(root);
  EXPECT_EQ(found.get<ExpOp>(exp), root->getOperand(0).getDefiningOp());
}

TEST_F(Patterns, SizesUnify) {
  build("%r = relax.add %x, %y : T, T", "tensor<[m * 2, 3], i32>", "sizes(m)");
  EXPECT_EQ(match("add(_ : i32[n, 3], _ : [n, _])").getSize("n").str(), "m * 2");
  EXPECT_EQ(whyNot("add(_ : [n, _], _ : [_, n])"),
            "argument 1 must have the shape [_, n] with n = m * 2, but has [m * 2, 3]");
  EXPECT_EQ(whyNot("add : f32"), "'relax.add' must have elements of f32");
  EXPECT_FALSE(match("add : [_]"));
}

TEST_F(Patterns, TestsAttributes) {
  build("%s = relax.sum %x axes [1] keep_dims : T  %r = relax.add %s, %y : tensor<[4, 1], f32>, T");
  EXPECT_TRUE(match("add(sum{axes = [1], keep_dims = true}, _)"));
  EXPECT_EQ(whyNot("add(sum{axes = [0, 1]}, _)"), "'relax.sum' must have axes = [0, 1]");
  EXPECT_FALSE(match("add(sum{keep_dims = false}, _)"));
  auto keepsDims = [](relax::SumOp sum) { return sum.getKeepDims(); };
  EXPECT_TRUE(op<AddOp>(any(), any().where<relax::SumOp>("keep", keepsDims)).match(root));
}

TEST_F(Patterns, TestsEveryElementOfAConstant) {
  build("%a = relax.constant T = dense<0.1>  %b = relax.constant T = dense<[2.0, 2.25]>"
        "%r = relax.divide %a, %b : T, T",
        "tensor<[2], f32>");
  EXPECT_TRUE(match("divide(const(0.1), const(2, 0.25))"));
  EXPECT_EQ(whyNot("divide(const, const(2, 0.2))"), "'relax.constant' must be the constant 2");
  build("%a = relax.constant T = dense<-3>  %r = relax.add %a, %x : T, T", "tensor<[2], i8>");
  EXPECT_TRUE(match("add(_, const(-3))"));
  EXPECT_FALSE(match("add(_, const(-3.5))"));
  build("%a = relax.constant T = dense<253>  %r = relax.add %a, %x : T, T", "tensor<[2], ui8>");
  EXPECT_TRUE(match("add(_, const(253)) : ui8"));
  EXPECT_FALSE(match("add(_, const(-3))"));
  build("%a = relax.constant T = dense<0.1>  %r = relax.add %a, %x : T, T", "tensor<[2], f16>");
  EXPECT_TRUE(match("add(_, const(0.1)) : f16"));
  EXPECT_FALSE(match("add : bf16"));
}

TEST_F(Patterns, LooksIntoARegionOnlyForValuesThatLeaveIt) {
  build("%d = relax.dataflow -> T {"
        "  %a = relax.abs %x : T  %e = relax.exp %a : T  relax.output %e : T }"
        "%r = relax.relu %d : T");
  Match found = match("relu(%e = exp(abs(%x))!)");
  EXPECT_EQ(found["x"], x);
  EXPECT_EQ(found["e"], root->getOperand(0));
  EXPECT_EQ(Subgraph(found, OutsideUses::Expose).getReason(),
            "the matched ops are not all in one dataflow region");
  EXPECT_EQ(whyNot("relu(exp(_))"), "'relax.abs' does not leave its dataflow region");
}

TEST_F(Patterns, AValueUsedOutsideIsRefusedOrExposed) {
  build("%e = relax.exp %x : T  %n = relax.abs %e : T  %m = relax.relu %e : T"
        "%r = relax.add %m, %n : T, T");
  Operation *relu = root->getOperand(0).getDefiningOp(), *abs = root->getOperand(1).getDefiningOp();
  Match found = op<ReluOp>(op<ExpOp>()).match(relu);
  EXPECT_EQ(Subgraph(found, OutsideUses::Refuse).getReason(),
            "the result of 'relax.exp' is also used by 'relax.abs', outside the match");

  Subgraph subgraph(found, OutsideUses::Expose);
  ASSERT_EQ(subgraph.getOutputs(), ArrayRef<Value>({abs->getOperand(0), relu->getResult(0)}));
  IRRewriter rewriter(relu);
  Value first = relax::TanhOp::create(rewriter, relu->getLoc(), x);
  Value second = relax::ErfOp::create(rewriter, relu->getLoc(), x);
  subgraph.replaceWith(rewriter, {first, second});
  EXPECT_TRUE(succeeded(verify(*module)));
  EXPECT_TRUE(match("add(erf(%x), abs(tanh(%x)))"));
  EXPECT_TRUE(graph.getOps<ExpOp>().empty());
}

TEST_F(Patterns, ACycleIsRefused) {
  build("%e = relax.exp %x : T  %a = relax.abs %e : T  %n = relax.relu %a : T"
        "%r = relax.add %e, %n : T, T");
  EXPECT_EQ(Subgraph(match("add(exp(_), _)"), OutsideUses::Expose).getReason(),
            "'relax.relu' lies between matched ops, so replacing them would make a cycle");
}

TEST_F(Patterns, EffectsAreNotReordered) {
  build(R"(%e = relax.exp %x : T  relax.print "e"(%e) : T  %r = relax.relu %e : T)");
  EXPECT_EQ(Subgraph(match("relu(exp)"), OutsideUses::Expose).getReason(),
            "'relax.print' needs a matched value before the match ends, and has effects, so it "
            "cannot move");
}

TEST_F(Patterns, Rewrites) {
  build("%one = relax.constant T = dense<1.0>  %m = relax.multiply %one, %x : T, T"
        "%r = relax.relu %m : T");
  GraphPattern value = any();
  RewritePatternSet patterns(&context);
  addRewrite(patterns, "timesOne", op<MultiplyOp>(value, splat(1)),
             [&](const Match &found, PatternRewriter &rewriter) {
               rewriter.replaceOp(found.getRoot(), found[value]);
               return success();
             });
  ASSERT_TRUE(succeeded(applyPatterns(graph, std::move(patterns))));
  EXPECT_EQ(root->getOperand(0), x);
}

TEST_F(Patterns, AnExponentialSearchEnds) {
  build("%r = relax.exp %x : T");
  GraphPattern choices = any();
  for (int count = 0; count < 60; ++count)
    choices = choices.withRank(2) | choices.withRank(2);
  EXPECT_EQ(choices.withAttr("axis", {1}).match(root).getReason(),
            "the pattern has too many choices to try them all");
}

} // namespace
} // namespace tir::pattern
