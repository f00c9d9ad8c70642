// The C API, through its wrapper for C++.

#include "gmock/gmock.h"
#include "gtest/gtest.h"

#include "tests/runtime/api/fixture.h"
#include "tests/runtime/api/linked.h"

namespace tir::testing {
namespace {

using api::Module;
using api::Runner;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

auto failsWith(const char *text) { return ::testing::ThrowsMessage<api::Error>(HasSubstr(text)); }

bool computes(Runner runner, const Sample &sample) {
  bind(runner, sample);
  runner.run();
  return sample.matches(runner.output("y"), runner.output(1));
}

struct ApiTest : ::testing::Test {
  ApiTest() { module.loadParameters(kParameters); }

  Module module{kLibrary, optionsWith(kScale)};
};

TEST_F(ApiTest, Describes) {
  EXPECT_EQ(tirGetApiVersion(), TIR_API_VERSION);
  EXPECT_EQ(module.describe().num_functions, 2);
  Runner runner(module, "twice");
  EXPECT_EQ(runner.signature(), "twice(x: f32[n]) -> (y: f32[n])");
  EXPECT_STREQ(runner.function().inputs[0].shape[0].text, "n");
}

TEST_F(ApiTest, OutputsFollowTheShapesOfInputs) {
  Runner runner(module, "main");
  for (int64_t rows : {3, 0, 1, 101, 3}) {
    Sample sample(rows);
    bind(runner, sample);
    runner.run();
    EXPECT_TRUE(sample.matches(runner.output(0), runner.output("first"))) << rows;
  }
  Sample sample(2);
  bind(runner, sample);
  EXPECT_GT(runner.time(3), 0);
}

TEST_F(ApiTest, OutputsMayBeTheCallers) {
  float x[] = {1, 2}, y[2] = {};
  Runner runner(module, "twice");
  runner.setInput("x", View(x, {2}));
  runner.setOutput("y", View(y, {2}));
  runner.run();
  EXPECT_THAT(y, ElementsAre(2, 4));
  EXPECT_EQ(runner.output(0).data, y);

  ASSERT_EQ(tirSetOutput(runner.get(), 0, nullptr), nullptr);
  x[0] = 5;
  runner.run();
  EXPECT_THAT(y, ElementsAre(2, 4));
  EXPECT_THAT(elementsOf<float>(runner.output(0)), ElementsAre(10, 4));
}

TEST_F(ApiTest, AResultMayBeTheNextInput) {
  float x[] = {1, 2};
  Runner runner(module, "twice");
  runner.setInput(0, View(x, {2}));
  for (int step = 0; step < 4; ++step) {
    runner.run();
    runner.setInput(0, runner.output(0));
  }
  EXPECT_THAT(elementsOf<float>(runner.output(0)), ElementsAre(16, 32));
}

TEST_F(ApiTest, RunnersKeepTheirParametersAndOutliveTheModule) {
  Runner before(module, "main");
  std::vector<float> weights(size_t{64} * 64, 2);
  module.setParameters({{"w", View(weights.data(), {64, 64})}});
  Runner after(module, "main");
  std::string bytes = contentsOf(kParameters);
  module.loadParameters(bytes.data(), bytes.size());
  Runner again(module, "main");
  module = Module(tir_model_linked, optionsWith(kScale));
  EXPECT_TRUE(computes(std::move(before), Sample(5)));
  EXPECT_TRUE(computes(std::move(after), Sample(5, 2)));
  EXPECT_TRUE(computes(std::move(again), Sample(5)));
}

TEST_F(ApiTest, AnArchiveHoldsItsWeights) {
  EXPECT_TRUE(computes(Runner(Module(tir_model_linked, optionsWith(kScale)), "main"), Sample(7)));
}

TEST_F(ApiTest, ReadsNoOptionBeyondTheirSize) {
  TirOptions options = optionsWith(kScale);
  options.size = offsetof(TirOptions, opencl_context);
  EXPECT_TRUE(computes(Runner(Module(tir_model_linked, options), "main"), Sample(7)));
}

TEST_F(ApiTest, RefusesToLoad) {
  EXPECT_THAT([] { Module("absent.so"); }, failsWith("absent.so: cannot open the file"));
  EXPECT_THAT([] { Module{tir_model_linked}; }, failsWith("'scale': give it when loading"));
  EXPECT_THAT([] { Module(kLibrary, TirOptions{}); }, failsWith("TIR_DEFAULT_OPTIONS"));
  EXPECT_THAT([] { Runner(Module(kLibrary, optionsWith(kScale)), "main"); },
              failsWith("first give the module its parameters"));
  EXPECT_THAT([&] { module.loadParameters("nonsense", 8); }, failsWith("not a safetensors file"));
  float weight = 1;
  EXPECT_THAT([&] { module.setParameters({{"w", View(&weight)}}); },
              failsWith("'w' must be f32[64, 64], but is f32"));
  EXPECT_THAT([&] { Runner{module}; }, failsWith("choose one by name: main("));
  EXPECT_TRUE(computes(Runner(module, "main"), Sample(1)));
}

TEST_F(ApiTest, RefusesArguments) {
  Runner runner(module, "main");
  Sample sample(2);
  double wide = 3;
  EXPECT_THAT([&] { runner.output(0); }, failsWith("run it first"));
  EXPECT_THAT([&] { runner.run(); }, failsWith("the input 'x' of main(x: f32[n, 64], "));
  EXPECT_THAT([&] { runner.setInput("X", View(&wide)); }, failsWith("no input 'X' in main("));
  EXPECT_THAT([&] { runner.setInput(3, View(&wide)); }, failsWith("no input 3 in main("));
  EXPECT_THAT([&] { runner.setInput(0, DLTensor{nullptr, {kDLCPU}, 2}); },
              failsWith("'x' has no shape"));
  EXPECT_THAT([&] { runner.setOutput(1, View(&wide)); }, failsWith("depends on data"));
  bind(runner, sample);
  runner.setInput("by", View(&wide));
  EXPECT_THAT([&] { runner.run(); }, failsWith("'by' is f64; convert it to float32"));
  EXPECT_THAT([&] { runner.time(0); }, failsWith("cannot time 0 runs"));
  EXPECT_THAT([] { api::detail::check(tirRun(nullptr)); }, failsWith("tirRun was given a null"));
  EXPECT_TRUE(computes(std::move(runner), sample));
}

} // namespace
} // namespace tir::testing
