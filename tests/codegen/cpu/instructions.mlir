// Each target uses its widest registers, and no instruction set that its descriptor does not list.
// RUN: rm -rf %t && mkdir %t && cd %t

// RUN: tir-compile %s --target='cpu -mcpu=skylake-avx512' -o wide.so
// RUN: llvm-objdump -d wide.so | FileCheck %s --check-prefix=AVX512
// AVX512: <{{.*}}scale_relu{{.*}}>:
// AVX512: vmulps {{.*}}%zmm
// AVX512-NOT: vcmpunord
// AVX512: ret

// RUN: tir-compile %s --target='cpu -mcpu=haswell' -o medium.so
// RUN: llvm-objdump -d medium.so | FileCheck %s --check-prefix=AVX2 --implicit-check-not=zmm --implicit-check-not=blend
// RUN: tir-run medium.so --describe | FileCheck %s --check-prefix=FEATURES
// AVX2: vmulps {{.*}}%ymm
// FEATURES: sse3{{, *}}ssse3{{, *}}sse4.1{{, *}}sse4.2{{, *}}popcnt{{, *}}avx{{, *}}avx2{{, *}}fma{{, *}}f16c{{, *}}bmi{{, *}}bmi2{{, *}}lzcnt{{, *}}movbe{{$}}

// RUN: tir-compile %s --target='cpu -mcpu=x86-64' -o narrow.so
// RUN: llvm-objdump -d narrow.so | FileCheck %s --check-prefix=SSE --implicit-check-not=ymm --implicit-check-not=vmul
// SSE: mulps {{.*}}%xmm

// RUN: tir-compile %s --target='cpu -mcpu=skylake-avx512' --reference -o plain.so
// RUN: llvm-objdump -d plain.so | FileCheck %s --check-prefix=PLAIN --implicit-check-not=mulps
// PLAIN: vmulss

tir.func @scale_relu(%x: buffer<[4096], f32>, %by: f32, out %y: buffer<[4096], f32>) {
  tir.for i_0 < 256 {
    tir.block "y" spatial(i_0 * 16 <= i < i_0 * 16 + 16) vector(i, 16) into %y[i] : buffer<[4096], f32> {
      %zero = arith.constant 0.0 : f32
      %v = tir.load %x[i] : buffer<[4096], f32>
      %p = arith.mulf %v, %by : f32
      %r = arith.maximumf %p, %zero : f32
      tir.yield %r : f32
    }
  }
}
