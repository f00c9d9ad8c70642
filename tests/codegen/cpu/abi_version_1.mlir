// abi_version_1.so was compiled from this file by tir 0.1.0, with --target='cpu -mcpu=x86-64'. While
// the runtime claims to read version 1 it must run, so never compile it again.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %python -c "import numpy as np; np.save('x', np.arange(6, dtype='f4').reshape(3, 2)); np.save('long', np.zeros((9, 2), 'f4'))"
// RUN: tir-run %S/abi_version_1.so --input=x.npy --input=by=2 --output=y.npy --threads=2
// RUN: %python -c "import numpy as np; assert np.load('y.npy').tolist() == [10, 22, 14, 26, 18, 30]"

// RUN: tir-run %S/abi_version_1.so --describe | FileCheck %s
// CHECK: affine(x: f32[n, 2], by: f32) -> (y: f32[n * 2])

// RUN: not tir-run %S/abi_version_1.so --input=long.npy --input=by=2 2>&1 | FileCheck %s --check-prefix=FAILURE
// FAILURE: error: {{.*}}too many rows

tir.func @affine(%x: buffer<[n, 2], f32>, %by: f32, out %y: buffer<[n * 2], f32>) {
  tir.assert n < 9, "too many rows"
  %bias = tir.constant buffer<[2], f32> = dense<[10.0, 20.0]>
  tir.for parallel i < n {
    tir.block "y" spatial(j < 2) into %y[i * 2 + j] : buffer<[n * 2], f32> {
      %v = tir.load %x[i, j] : buffer<[n, 2], f32>
      %b = tir.load %bias[j] : buffer<[2], f32>
      %p = arith.mulf %v, %by : f32
      %s = arith.addf %p, %b : f32
      tir.yield %s : f32
    }
  }
}
