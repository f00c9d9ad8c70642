// What the analyzer must be able to prove, and that all it claims holds at every point.

#include "ir/symbolic/analyzer.h"
#include "tests/ir/symbolic/fixture.h"

namespace tir::testing {
namespace {

class AnalyzerTest : public SymbolicTest {
protected:
  void bind(const char *variable, const char *begin, const char *end) {
    analyzer.bind(parse(variable), {parse(begin), parse(end)});
  }
  bool proves(const char *nonNegative) { return analyzer.proveNonNegative(parse(nonNegative)); }
  std::string simplify(const char *text) { return analyzer.simplify(parse(text)).str(); }

  Analyzer analyzer;
};

TEST_F(AnalyzerTest, KnowsRaggedTiles) {
  bind("t", "0", "n ceildiv 16");
  bind("i", "t * 16", "min(t * 16 + 16, n)");
  EXPECT_TRUE(proves("n - 1 - i"));
  EXPECT_TRUE(proves("n - 1 - t * 16"));
  EXPECT_FALSE(proves("n - 16 - t * 16"));
  EXPECT_EQ(simplify("i floordiv 16"), "t");
  EXPECT_EQ(simplify("i mod 16"), "i - t * 16");
  EXPECT_EQ(analyzer.getRange(parse("i + 1"), 1),
            (Range{parse("t * 16 + 1"), parse("min(t * 16 + 17, n + 1)")}));
}

TEST_F(AnalyzerTest, KnowsFusedLoops) {
  bind("f", "0", "n * m");
  EXPECT_TRUE(proves("n - 1 - f floordiv m"));
  EXPECT_TRUE(proves("m - 1 - f mod m"));
  EXPECT_FALSE(proves("m - 1 - f floordiv m"));
  EXPECT_EQ(simplify("(f floordiv m) * m + f mod m"), "f");
}

TEST_F(AnalyzerTest, KnowsThatTheFactorsOfAFusedLoopArePositive) {
  bind("f", "0", "(n - 2) * max(m - 2, 0)");
  EXPECT_TRUE(proves("n - 3 - f floordiv max(m - 2, 0)"));
  EXPECT_TRUE(proves("m - 3 - f mod max(m - 2, 0)"));
  bind("g", "0", "a * (b ceildiv 4) * (c ceildiv 8)");
  EXPECT_TRUE(proves("a - 1 - g floordiv (c ceildiv 8) floordiv (b ceildiv 4)"));
  EXPECT_TRUE(proves("b - 1 - (g floordiv (c ceildiv 8) mod (b ceildiv 4)) * 4"));
  EXPECT_TRUE(proves("c - 1"));
}

TEST_F(AnalyzerTest, KnowsThatThePartInWhichAnIndexLiesIsNotEmpty) {
  bind("i", "0", "a + broadcast(m, n) + b");
  analyzer.assumeNonNegative(parse("i - a"));
  EXPECT_FALSE(proves("min(i - a, m - 1)"));
  analyzer.assumeNonNegative(parse("a + broadcast(m, n) - i - 1"));
  EXPECT_TRUE(proves("min(i - a, m - 1)"));
  EXPECT_FALSE(proves("a - 1"));
  EXPECT_FALSE(proves("b - 1"));
}

TEST_F(AnalyzerTest, BoundsTheLengthOfASliceFromTheEnd) {
  EXPECT_EQ(analyzer.getConstantUpperBound(parse("n - max(n - 3, 0)")), 3);
  EXPECT_EQ(analyzer.getConstantUpperBound(parse("(n * 8 - max(n * 8 - 9, 0)) ceildiv 4")), 3);
  EXPECT_EQ(analyzer.getConstantLowerBound(parse("max(n, m) - n")), 0);
  EXPECT_EQ(analyzer.getConstantUpperBound(parse("n - max(m - 3, 0)")), std::nullopt);
}

TEST_F(AnalyzerTest, UsesFacts) {
  EXPECT_EQ(analyzer.areEqual(parse("n"), parse("m")), std::nullopt);
  analyzer.assumeNonNegative(parse("n - m - 1"));
  EXPECT_EQ(analyzer.areEqual(parse("n"), parse("m")), false);
  EXPECT_EQ(simplify("min(n, m)"), "m");
}

TEST_F(AnalyzerTest, DoesNotCancelADivisorThatMayBeZero) {
  // At n = 0 the quotient is 0.
  bind("i", "n", "n + 1");
  EXPECT_FALSE(proves("i floordiv n - 1"));
  EXPECT_NE(simplify("i floordiv n"), "1");
  EXPECT_EQ(hoistExtrema(parse("min(n, 8) floordiv n")), parse("min(n, 8) floordiv n"));
  analyzer.assumeNonNegative(parse("n - 1"));
  EXPECT_TRUE(proves("i floordiv n - 1"));
}

/// Variables and facts in the sizes `n` and `m`, with the points that they allow.
class RandomNestTest : public AnalyzerTest {
protected:
  void makeNest(Random &random) {
    analyzer = {};
    symbols = {parse("n"), parse("m")};
    description.clear();
    points.clear();
    for (int64_t n : {0, 1, 2, 5, 8})
      for (int64_t m : {0, 1, 3, 7})
        points.push_back({{symbols[0], n}, {symbols[1], m}});
    for (int64_t depth = random.between(1, 3); depth > 0; --depth) {
      addVariable(random);
      if (random.chance(30))
        addFact(makeExpr(random, 2));
    }
  }

  /// Some divide by a symbol, which may be below 1.
  Expr makeExpr(Random &random, int depth) {
    Expr expr = makeTree(random, symbols, depth).expr, divisor = random.pick(symbols);
    if (random.chance(20))
      expr = random.chance(60) ? floorDiv(expr, divisor) : mod(expr, divisor);
    return expr;
  }

  void addVariable(Random &random) {
    Expr size = constant(random.oneOf({1, 2, 3, 4, 8})), outer = symbols.back();
    Expr limit = random.chance(60) ? symbols[random.below(2)] : constant(random.between(1, 9));
    Expr x = makeExpr(random, 2), y = makeExpr(random, 2);
    Range range = random.oneOf<Range>({Range::upTo(limit),
                                       Range::upTo(floorDiv(limit + size - 1, size)),
                                       Range::upTo(min(limit - outer * size, size)),
                                       Range::upTo(limit * symbols[0]),
                                       Range::upTo((limit - 2) * max(outer - size, 0)),
                                       Range::upTo(x),
                                       {outer * size, min(outer * size + size, limit)},
                                       {max(outer - 1, 0), min(outer + size, limit)},
                                       {x, x + size},
                                       {x, y}});
    Expr variable = Expr::symbol(&context, "v" + llvm::Twine(symbols.size()));
    analyzer.bind(variable, range);
    symbols.push_back(variable);
    description += range.begin.str() + " <= " + variable.str() + " < " + range.end.str() + "; ";

    // A long range is tried at its ends.
    for (Point point : std::exchange(points, {})) {
      int64_t begin = evaluate(range.begin, point), end = evaluate(range.end, point);
      for (int64_t value = begin; value < end; ++value) {
        value = value == begin + 5 ? std::max(value, end - 3) : value;
        point[variable] = value;
        if (std::abs(value) < 100)
          points.push_back(point);
      }
    }
  }

  void addFact(Expr fact) {
    analyzer.assumeNonNegative(fact);
    description += fact.str() + " >= 0; ";
    std::erase_if(points, [&](const Point &point) { return evaluate(fact, point) < 0; });
  }

  void checkClaims(Expr expr, unsigned depth) {
    Expr simplified = analyzer.simplify(expr), hoisted = hoistExtrema(expr);
    std::optional<Range> range = analyzer.getRange(expr, depth);
    int64_t lowest = INT64_MAX, highest = INT64_MIN;
    for (const Point &point : points) {
      int64_t value = evaluate(expr, point);
      lowest = std::min(lowest, value);
      highest = std::max(highest, value);
      ASSERT_TRUE(evaluate(simplified, point) == value) << "simplified: " << simplified.str();
      ASSERT_TRUE(evaluate(hoisted, point) == value) << "hoisted: " << hoisted.str();
      ASSERT_TRUE(!range ||
                  (evaluate(range->begin, point) <= value && value < evaluate(range->end, point)))
          << "range: " << str({range->begin, range->end});
    }
    for (Expr inner : llvm::drop_begin(symbols, 2 + depth))
      ASSERT_FALSE(range && (range->begin.uses(inner) || range->end.uses(inner)));
    ASSERT_LE(analyzer.getConstantLowerBound(expr).value_or(lowest), lowest);
    ASSERT_GE(analyzer.getConstantUpperBound(expr).value_or(highest), highest);
    // The claims that are false by the least.
    ASSERT_FALSE(analyzer.proveNonNegative(expr - (lowest + 1)));
    ASSERT_FALSE(analyzer.proveLess(expr, constant(highest)));
    numTightProofs += analyzer.proveNonNegative(expr - lowest);
  }

  llvm::SmallVector<Expr> symbols;
  std::vector<Point> points;
  std::string description;
  int numTightProofs = 0;
};

TEST_F(RandomNestTest, EveryClaimHolds) {
  for (int64_t seed : getSeeds(200)) {
    Random random(seed);
    makeNest(random);
    for (int round = 0; round < 6 && !points.empty(); ++round) {
      Expr expr = makeExpr(random, 1 + round % 3);
      checkClaims(expr, random.below(analyzer.getDepth() + 1));
      ASSERT_FALSE(HasFailure()) << "seed " << seed << ": " << description << expr.str();
    }
  }
  EXPECT_GT(numTightProofs, 0);
}

} // namespace
} // namespace tir::testing
