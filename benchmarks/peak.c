// Prints the GFLOP/s of f32 that one core reaches with nothing but fused multiply-adds.

#include <stdio.h>
#include <time.h>

#if defined(__AVX512F__)
enum { kVectorBytes = 64 };
#elif defined(__AVX__)
enum { kVectorBytes = 32 };
#else
enum { kVectorBytes = 16 };
#endif
enum { kSums = 12, kSteps = 10000000, kTurns = 20 };

typedef float Vector __attribute__((vector_size(kVectorBytes)));

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(void) {
  volatile Vector memory = {0};
  memory += 0.5F;
  double fastest = 1e9;
  for (int turn = 0; turn < kTurns; ++turn) {
    Vector factor = memory;
    Vector sums[kSums];
    for (int i = 0; i < kSums; ++i)
      sums[i] = memory;
    double start = now();
    for (int step = 0; step < kSteps; ++step)
#pragma GCC unroll 12
      for (int i = 0; i < kSums; ++i)
        sums[i] = sums[i] * factor + factor;
    for (int i = 0; i < kSums; ++i)
      memory = sums[i] / 2;
    double seconds = now() - start;
    fastest = seconds < fastest ? seconds : fastest;
  }
  printf("%f\n", 2.0 * kSums * kSteps * kVectorBytes / sizeof(float) / fastest / 1e9);
}
