// Many threads call one module, under ThreadSanitizer.

#include <thread>

#include "gtest/gtest.h"

#include "tests/runtime/api/fixture.h"

namespace tir::testing {
namespace {

TEST(ThreadsTest, EightThreadsMakeTenThousandCalls) {
  api::Module module(kLibrary, optionsWith(kScale));
  module.loadParameters(kParameters);
  const Sample small(2), large(400); // The large one is worth a parallel loop.
  std::vector<int> numRight(8);
  {
    std::vector<std::jthread> threads;
    threads.reserve(numRight.size());
    for (int &right : numRight)
      threads.emplace_back([&] {
        api::Runner runner(module, "main", /*threads=*/2);
        for (int call = 0; call < 1250; ++call) {
          const Sample &sample = call % 10 == 0 ? large : small;
          bind(runner, sample);
          runner.run();
          right += sample.matches(runner.output(0), runner.output(1));
        }
      });
  }
  EXPECT_EQ(numRight, std::vector<int>(8, 1250));
}

} // namespace
} // namespace tir::testing
