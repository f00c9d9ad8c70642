// Large constants are held once, without copies, and keep their bytes when they are set aside.

#include <numeric>
#include <vector>

#include "gtest/gtest.h"

#include "ir/tir/constants.h"
#include "ir/tir/weight_store.h"

namespace tir {
namespace {

using namespace mlir;

class WeightStoreTest : public testing::Test {
protected:
  WeightStoreTest() { context.loadDialect<TirDialect>(); }

  static std::vector<char> countFrom(unsigned char first, size_t size) {
    std::vector<char> bytes(size);
    std::iota(bytes.begin(), bytes.end(), first);
    return bytes;
  }
  Attribute adopt(std::vector<char> bytes) {
    int64_t size = bytes.size();
    return adoptConstant(size, IntegerType::get(&context, 8), std::move(bytes));
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
};

TEST_F(WeightStoreTest, OnlySmallConstantsAreDense) {
  EXPECT_TRUE(isa<DenseElementsAttr>(adopt(countFrom(0, 128))));
  EXPECT_TRUE(isa<WeightsAttr>(adopt(countFrom(0, 129))));
}

TEST_F(WeightStoreTest, AdoptsWithoutCopyingAndHoldsEqualBytesOnce) {
  std::vector<char> bytes = countFrom(0, 1000);
  const char *data = bytes.data();
  EXPECT_EQ(getConstantBytes(adopt(std::move(bytes))).data(), data);
  EXPECT_EQ(getConstantBytes(adopt(countFrom(0, 1000))).data(), data);
}

TEST_F(WeightStoreTest, WritesSplatsOut) {
  EXPECT_EQ(getConstantBytes(adopt({7, 7, 7})).vec(), std::vector<char>({7, 7, 7}));
}

TEST_F(WeightStoreTest, MovesTheOldestOutOfMemoryAndKeepsTheBytes) {
  constexpr int kBytes = (70 << 20) + 1;
  WeightStore &store = WeightStore::get(&context);
  std::vector<std::weak_ptr<std::vector<char>>> memory;
  auto add = [&](int first) {
    auto bytes = std::make_shared<std::vector<char>>(countFrom(first, kBytes));
    memory.push_back(bytes);
    return store.add(*bytes, bytes);
  };
  WeightsAttr older = add(1);
  store.limitMemory();
  EXPECT_FALSE(memory[0].expired());

  WeightsAttr newer = add(2);
  store.limitMemory();
  EXPECT_TRUE(memory[0].expired());
  EXPECT_FALSE(memory[1].expired());
  for (WeightsAttr weights : {older, newer})
    store.dropPages(weights);
  EXPECT_TRUE(getConstantBytes(older).equals(countFrom(1, kBytes)));
  EXPECT_TRUE(getConstantBytes(newer).equals(countFrom(2, kBytes)));
}

} // namespace
} // namespace tir
