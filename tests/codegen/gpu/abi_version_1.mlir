// The two libraries were compiled from this file by tir 0.1.0, for `cuda` and `opencl`. While the
// runtime claims to read version 1 they must run, so never compile them again.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %python -c "import numpy as np; np.save('i', np.int64([2, 0])); np.save('far', np.int64([3]))"
// RUN: tir-run %S/opencl_version_1.so --input=i.npy --output=a.npy
// RUN: tir-run %S/cuda_version_1.so --driver=%root/tests/gpu/simulator/libcuda.so.1 --input=i.npy --output=b.npy
// RUN: %python -c "import numpy as np; assert np.load('a.npy').tolist() == np.load('b.npy').tolist() == [30, 10]"

// RUN: not tir-run %S/opencl_version_1.so --input=far.npy 2>&1 | FileCheck %s
// CHECK: error: {{.*}}abi_version_1.mlir

relax.func @lookup(%i: tensor<[n], i64>) -> tensor<[n], f32> {
  %table = relax.constant tensor<[3], f32> = dense<[10.0, 20.0, 30.0]>
  %y = relax.take %table, %i axis 0 : tensor<[3], f32>, tensor<[n], i64>
  relax.return %y : tensor<[n], f32>
}
