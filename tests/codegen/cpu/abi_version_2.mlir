// abi_version_2.so was compiled from this file by tir 0.1.0, with --target='cpu -mcpu=x86-64'. While
// the runtime claims to read version 2 it must run, so never compile it again.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %python -c "import numpy as np; np.save('x', np.arange(6, dtype='f4').reshape(3, 2))"
// RUN: tir-run %S/abi_version_2.so --input=x.npy --output=y.npy --threads=2
// RUN: %python -c "import numpy as np; assert np.load('y.npy').tolist() == [[10, 21], [12, 23], [14, 25]]"

// Six additions, which read 6 and 2 elements and write 6.
// RUN: tir-run %S/abi_version_2.so --profile --json --runs=1 --input=x.npy | FileCheck %s
// CHECK: "operations": 6, "bytes": 56}

relax.func @shift(%x: tensor<[n, 2], f32>) -> tensor<[n, 2], f32> {
  %bias = relax.constant tensor<[2], f32> = dense<[10.0, 20.0]>
  %y = relax.add %x, %bias : tensor<[n, 2], f32>, tensor<[2], f32>
  relax.return %y : tensor<[n, 2], f32>
}
