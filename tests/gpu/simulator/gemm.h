// The product of cublasGemmStridedBatchedEx, as its manual defines it: matrices are column-major.

#ifndef TIR_TESTS_GPU_SIMULATOR_GEMM_H_
#define TIR_TESTS_GPU_SIMULATOR_GEMM_H_

#include "runtime/blas/cublas_api.h"
#include "tests/gpu/simulator/machine.h"

namespace simulator {

struct Gemm {
  struct Matrix {
    template <typename T>
    T &at(GlobalMemory &memory, int64_t batch, int64_t row, int64_t column) const {
      int64_t index =
          batch * stride + (isTransposed ? row * leading + column : column * leading + row);
      return *reinterpret_cast<T *>(memory.find(address + index * sizeof(T), sizeof(T)));
    }
    bool holds(int rows, int columns) const {
      return leading >= std::max(1, isTransposed ? columns : rows);
    }

    uint64_t address;
    int type, leading;
    int64_t stride;
    bool isTransposed;
  };

  void check(int compute, const void *alpha, const void *beta) const {
    using namespace tir::runtime::cublas;
    if (!a.holds(m, k) || !b.holds(k, n) || !c.holds(m, n))
      throw Fault("a leading dimension is too small");
    if (a.type != c.type || b.type != c.type || (c.type != kF32 && c.type != kF16) ||
        compute != kComputeF32 || *static_cast<const float *>(alpha) != 1 ||
        *static_cast<const float *>(beta) != 0)
      throw Fault("only plain products of f32 and f16 are simulated");
  }

  void run(GlobalMemory &memory) const {
    c.type == tir::runtime::cublas::kF32 ? multiply<float>(memory) : multiply<_Float16>(memory);
  }

  template <typename T>
  void multiply(GlobalMemory &memory) const {
    for (int batch = 0; batch < count; ++batch) {
      for (int index = 0; index < m * n; ++index) {
        float sum = 0;
        for (int step = 0; step < k; ++step)
          sum += float(a.at<T>(memory, batch, index % m, step)) *
                 float(b.at<T>(memory, batch, step, index / m));
        c.at<T>(memory, batch, index % m, index / m) = T(sum);
      }
    }
  }

  int m, n, k, count;
  Matrix a, b, c;
};

} // namespace simulator

#endif // TIR_TESTS_GPU_SIMULATOR_GEMM_H_
