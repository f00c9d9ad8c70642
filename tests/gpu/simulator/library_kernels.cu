// Kernels whose shuffles, copies, barriers and math come from NVIDIA's CUB, libcu++ and libdevice.

#include <cooperative_groups.h>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/ptx>

constexpr int kThreads = 128;

extern "C" __global__ void reduce(const float *x, float *sums, int *total, int n) {
  using Floats = cub::BlockReduce<float, kThreads>;
  using Integers = cub::BlockReduce<int, kThreads, cub::BLOCK_REDUCE_RAKING>;
  __shared__ union {
    Floats::TempStorage floats;
    Integers::TempStorage integers;
  } room;
  float value = threadIdx.x < n ? x[blockIdx.x * n + threadIdx.x] : 0;
  float sum = Floats(room.floats).Sum(value, n);
  __syncthreads();
  int positive = Integers(room.integers).Sum(value > 0);
  if (threadIdx.x == 0) {
    sums[blockIdx.x] = sum;
    atomicAdd(total, positive);
  }
}

extern "C" __global__ void sortAndScan(int *keys, int *sums) {
  using Sort = cub::BlockRadixSort<int, kThreads, 2>;
  using Scan = cub::BlockScan<int, kThreads>;
  __shared__ Sort::TempStorage sorting;
  __shared__ Scan::TempStorage scanning;
  int own[2] = {keys[2 * threadIdx.x], keys[2 * threadIdx.x + 1]}, scanned[2];
  Sort(sorting).Sort(own);
  Scan(scanning).InclusiveSum(own, scanned);
  for (int i = 0; i < 2; ++i) {
    keys[2 * threadIdx.x + i] = own[i];
    sums[2 * threadIdx.x + i] = scanned[i];
  }
}

/// The next two sum the tiles of `x`, each thread taking what another has copied.
extern "C" __global__ void sumByPipeline(const float4 *x, float *sums, int tiles) {
  constexpr int kStages = 2;
  __shared__ float4 staged[kStages][kThreads];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, kStages> state;
  auto group = cooperative_groups::this_thread_block();
  auto pipeline = cuda::make_pipeline(group, &state);
  float sum = 0;
  for (int tile = 0, copied = 0; tile < tiles; ++tile) {
    for (; copied < tiles && copied < tile + kStages; ++copied) {
      pipeline.producer_acquire();
      cuda::memcpy_async(&staged[copied % kStages][threadIdx.x],
                         x + copied * kThreads + threadIdx.x, cuda::aligned_size_t<16>(16),
                         pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    sum += staged[tile % kStages][kThreads - 1 - threadIdx.x].y;
    pipeline.consumer_release();
  }
  sums[threadIdx.x] = sum;
}

extern "C" __global__ void sumByBarrier(const float4 *x, float *sums, int tiles) {
  __shared__ float4 staged[kThreads];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  auto group = cooperative_groups::this_thread_block();
  if (threadIdx.x == 0)
    init(&barrier, kThreads);
  group.sync();
  float sum = 0;
  for (int tile = 0; tile < tiles; ++tile) {
    cuda::memcpy_async(group, staged, x + tile * kThreads, cuda::aligned_size_t<16>(sizeof(staged)),
                       barrier);
    barrier.arrive_and_wait();
    sum += staged[kThreads - 1 - threadIdx.x].y;
    barrier.arrive_and_wait();
  }
  sums[threadIdx.x] = sum;
}

__noinline__ __device__ float chooseFunction(float x) { return x > 0 ? logf(x) : expf(x); }

extern "C" __global__ void applyFunctions(const float *values, float *results) {
  float x = values[threadIdx.x];
  results += threadIdx.x;
  for (float y : {chooseFunction(x), erff(x), tanhf(x), sinf(x * 1e6F), powf(fabsf(x), x),
                  float(exp(double(x))), __fdiv_rd(x, 3), __fdiv_ru(x, 3)}) {
    *results = y;
    results += kThreads;
  }
}
