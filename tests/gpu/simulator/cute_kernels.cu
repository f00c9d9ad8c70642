// Products of one tile, whose layouts, descriptors and fragments all come from NVIDIA's CuTe.
// Each computes c[64, 64] = a[64, 64] b[64, 64]ᵀ.

#include <cute/tensor.hpp>

using namespace cute;
using Square = Shape<_64, _64>;

template <typename T>
__device__ auto viewRows(T *matrix) {
  return make_tensor(make_gmem_ptr(matrix), Square(), LayoutRight());
}

template <typename Atom, typename T>
__device__ auto stage(const T *matrix, T *room) {
  auto staged = make_tensor(make_smem_ptr(room), tile_to_shape(Atom(), Square()));
#pragma unroll 1
  for (int i = threadIdx.x; i < 64 * 64; i += 128)
    staged(i / 64, i % 64) = matrix[i];
  return staged;
}

template <typename Instruction, typename Atom, bool kHasAInRegisters, typename T>
__device__ void multiplyByWarpgroup(const T *a, const T *b, float *c) {
  __shared__ alignas(1024) T room[2][64 * 64];
  auto x = stage<Atom>(a, room[0]), y = stage<Atom>(b, room[1]);
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  auto mma = make_tiled_mma(Instruction());
  auto own = mma.get_slice(threadIdx.x);
  auto xs = own.partition_fragment_A(x);
  if constexpr (kHasAInRegisters) {
    copy(own.partition_A(x), xs);
    warpgroup_fence_operand(xs);
  }
  auto sums = own.partition_fragment_C(viewRows(c));
  clear(sums);
  warpgroup_fence_operand(sums);
  warpgroup_arrive();
  gemm(mma, xs, own.partition_fragment_B(y), sums);
  warpgroup_commit_batch();
  warpgroup_wait<0>();
  warpgroup_fence_operand(sums);
  copy(sums, own.partition_C(viewRows(c)));
}

#define WGMMA(major, swizzle)                                                                      \
  extern "C" __global__ void wgmma_##major##_##swizzle(half_t *a, half_t *b, float *c) {           \
    using Instruction = SM90_64x64x16_F32F16F16_SS<GMMA::Major::major, GMMA::Major::major>;        \
    multiplyByWarpgroup<Instruction, GMMA::Layout_##major##_##swizzle##_Atom<half_t>, false>(a, b, \
                                                                                             c);   \
  }
WGMMA(K, INTER)
WGMMA(K, SW32)
WGMMA(K, SW64)
WGMMA(K, SW128)
WGMMA(MN, INTER)
WGMMA(MN, SW32)
WGMMA(MN, SW64)
WGMMA(MN, SW128)

extern "C" __global__ void wgmma_registers(half_t *a, half_t *b, float *c) {
  multiplyByWarpgroup<SM90_64x64x16_F32F16F16_RS<GMMA::Major::K, GMMA::Major::K>,
                      GMMA::Layout_K_SW128_Atom<half_t>, true>(a, b, c);
}

extern "C" __global__ void wgmma_registers_tf32(tfloat32_t *a, tfloat32_t *b, float *c) {
  multiplyByWarpgroup<SM90_64x64x8_F32TF32TF32_RS_TN<>, GMMA::Layout_K_SW64_Atom<tfloat32_t>, true>(
      a, b, c);
}

template <typename Instruction, typename T>
__device__ void multiplyByWarps(const T *a, const T *b, float *c) {
  auto mma = make_tiled_mma(Instruction(), Layout<Shape<_2, _2>>());
  auto own = mma.get_slice(threadIdx.x);
  auto xs = own.partition_fragment_A(viewRows(a));
  auto ys = own.partition_fragment_B(viewRows(b));
  auto sums = own.partition_fragment_C(viewRows(c));
  copy(own.partition_A(viewRows(a)), xs);
  copy(own.partition_B(viewRows(b)), ys);
  clear(sums);
  gemm(mma, xs, ys, sums);
  copy(sums, own.partition_C(viewRows(c)));
}

#define MMA(name, Instruction, T)                                                                  \
  extern "C" __global__ void name(T *a, T *b, float *c) { multiplyByWarps<Instruction>(a, b, c); }
MMA(mma_k16, SM80_16x8x16_F32F16F16F32_TN, half_t)
MMA(mma_k8, SM80_16x8x8_F32F16F16F32_TN, half_t)
MMA(mma_k8_tf32, SM80_16x8x8_F32TF32TF32F32_TN, tfloat32_t)
