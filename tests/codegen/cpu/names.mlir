// Users' names are data. None of them can capture a call of libc, libm or the runtime.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %python -c "import numpy as np; np.save('x', np.linspace(-2, 2, 1000, dtype='f4'))"
// RUN: tir-compile %s -o f.so
// RUN: tir-compile %s -o plain.so --reference

// RUN: tir-run f.so --describe | FileCheck %s
// CHECK: memcpy(in:0: f32[{{.*}}a b{{.*}}]) -> (tir_weights: f32[
// CHECK: a/b.c(
// CHECK: llvm.trap(
// CHECK: tir_descriptor(
// CHECK: größe %s(
// CHECK: main(

// RUN: tir-run f.so --function=memcpy --input=in:0=x.npy --output=copy.npy
// RUN: tir-run f.so --function=main --input=x.npy --output=y.npy
// RUN: tir-run plain.so --function=main --input=x.npy --output=plain.npy
// RUN: %python -c "import numpy as np; x = np.load('x.npy'); \
// RUN:   np.testing.assert_array_equal(np.load('copy.npy'), x); \
// RUN:   np.testing.assert_allclose(np.load('y.npy'), np.expm1(x), 1e-6); \
// RUN:   np.testing.assert_allclose(np.load('plain.npy'), np.expm1(x), 1e-6)"

tir.func @memcpy(%x "in:0": buffer<["a b"], f32>, out %y "tir_weights": buffer<["a b"], f32>) {
  tir.block "y" spatial(i < "a b") into %y[i] : buffer<["a b"], f32> {
    %v = tir.load %x[i] : buffer<["a b"], f32>
    tir.yield %v : f32
  }
}

tir.func private @expm1f(%x: buffer<[n], f32>, out %y: buffer<[n], f32>) {
  tir.block "y" spatial(i < n) into %y[i] : buffer<[n], f32> {
    %v = tir.load %x[i] : buffer<[n], f32>
    %r = math.expm1 %v : f32
    tir.yield %r : f32
  }
}

tir.func private @tir_check(%x: buffer<[n], f32>, out %y: buffer<[n], f32>) {
  tir.assert n < 2000, "100%s of \"this\" is text"
  tir.call @expm1f(%x) into(%y) : buffer<[n], f32> -> buffer<[n], f32>
}

tir.func @"a/b.c"() {}
tir.func @llvm.trap() {}
tir.func @tir_descriptor() {}
tir.func @"größe %s"() {}

tir.func @main(%x: buffer<[n], f32>, out %y: buffer<[n], f32>) {
  tir.call @tir_check(%x) into(%y) : buffer<[n], f32> -> buffer<[n], f32>
}
