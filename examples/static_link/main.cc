// Runs a model that is linked into the program, with its parameters in an array of bytes.

#include <cstdio>

#include "dense.h"
#include "tir/runtime/cpp_api.h"

static const unsigned char kParameters[] = {
#include "parameters.inc"
};

int main() try {
  tir::api::Module module(tir_model_dense);
  module.loadParameters(kParameters, sizeof kParameters);

  const float x[] = {1, 2, 3, 4, 0, -1};
  float y[4];
  tir::api::Runner runner(module);
  runner.setInput("x", tir::api::View(x, {2, 3}));
  runner.setOutput("y", tir::api::View(y, {2, 2}));
  runner.run();
  std::printf("%g %g %g %g\n", y[0], y[1], y[2], y[3]);
} catch (const tir::api::Error &error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
