// Distributions give each point to one thread, and those of tensor cores follow the PTX manual.

#include <random>
#include <set>

#include "gtest/gtest.h"

#include "ir/gpu/matrix_product.h"

namespace tir {
namespace {

class DistributionTest : public testing::Test {
protected:
  DistributionTest() { context.loadDialect<TirDialect>(); }

  Expr number(int64_t value) { return Expr::constant(&context, value); }
  int64_t locate(const Distribution &threads, int64_t axis, int64_t thread, int64_t own) {
    return *(threads.getFirst(axis, number(thread)) + threads.getDistance(axis, number(own)))
                .getConstant();
  }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
};

TEST_F(DistributionTest, EachPointHasOneThread) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    Distribution threads;
    int64_t reach[2] = {1, 1};
    for (int digit = random() % 5; digit > 0; --digit) {
      int64_t axis = random() % 2, count = 1 + random() % 3,
              stride = reach[axis] * (1 + random() % 3);
      threads.digits.push_back({axis, count, stride});
      reach[axis] = count * stride;
    }
    std::ranges::shuffle(threads.digits, random);
    int64_t rows = 1 + random() % 40, columns = 1 + random() % 40;
    std::multiset<std::pair<int64_t, int64_t>> points;
    for (int64_t thread : llvm::seq(threads.countThreads()))
      for (int64_t i : llvm::seq(*threads.countOwn(0, number(rows)).getConstant()))
        for (int64_t j : llvm::seq(*threads.countOwn(1, number(columns)).getConstant()))
          points.emplace(locate(threads, 0, thread, i), locate(threads, 1, thread, j));
    for (int64_t row : llvm::seq(rows))
      for (int64_t column : llvm::seq(columns))
        ASSERT_EQ(points.count({row, column}), 1U) << "trial " << trial;
  }
}

// The manual has a thread's sums `i` at the row `lane / 4`, or 8 further for `i % 4 >= 2`, and at
// the column `lane % 4 * 2 + i % 2`, 8 further for each 4 of `i`. Each warp has the next 16 rows.
TEST_F(DistributionTest, SumsOfTensorCores) {
  for (Instruction instruction : {Instruction::Matrix, Instruction::Wgmma}) {
    Distribution threads = MatrixProduct::getOwnDigits(instruction, 0, 1);
    ASSERT_EQ(threads.countThreads(), instruction == Instruction::Matrix ? 32 : 128);
    for (int64_t thread : llvm::seq(threads.countThreads())) {
      for (int64_t i : llvm::seq(12)) {
        int64_t lane = thread % 32;
        EXPECT_EQ(locate(threads, 0, thread, i % 4 / 2),
                  thread / 32 * 16 + lane / 4 + (i % 4 >= 2 ? 8 : 0));
        EXPECT_EQ(locate(threads, 1, thread, i / 4 * 2 + i % 2), i / 4 * 8 + lane % 4 * 2 + i % 2);
      }
    }
  }
}

} // namespace
} // namespace tir
