// Usage: overhead SMALL.so LARGE.so. Prints the seconds of a call of the one and a load of the
// other.

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "tir/runtime/c_api.h"

enum { kCalls = 1000000 };

static void check(const char *error) {
  if (!error)
    return;
  fprintf(stderr, "error: %s\n", error);
  exit(1);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(int argc, char **argv) {
  TirModule *small, *large;
  TirRunner *runner;
  double start = now();
  check(tirLoad(argv[2], NULL, &large));
  check(tirCreateRunner(large, NULL, 0, &runner));
  double loading = now() - start;

  check(tirLoad(argv[1], NULL, &small));
  check(tirCreateRunner(small, NULL, 0, &runner));
  float x[16] = {0};
  int64_t size = 16;
  DLTensor input = {x, {kDLCPU, 0}, 1, {kDLFloat, 32, 1}, &size, NULL, 0}, output;
  start = now();
  for (int call = 0; call < kCalls; ++call) {
    check(tirSetInput(runner, 0, &input));
    check(tirSetInput(runner, 1, &input));
    check(tirRun(runner));
    check(tirGetOutput(runner, 0, &output));
  }
  printf("%g %g\n", (now() - start) / kCalls, loading);
  return 0;
}
