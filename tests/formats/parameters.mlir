// version_1/model.safetensors was written from this file by the first release.

// RUN: tir-compile %s --save-parameters=%t.safetensors -o %t.so
// RUN: cmp %t.safetensors %S/version_1/model.safetensors
// RUN: tir-run %t.so --parameters=%S/version_1/model.safetensors --output=%t.npy
// RUN: %python -c "import sys, numpy; assert numpy.load(sys.argv[1]).tolist() == [1.5, -4]" %t.npy

// RUN: not tir-compile %s --save-parameters=%t.so -o %t.so 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: error: cannot write '{{.*}}': the name of a parameter file must end in .safetensors

relax.func @main() -> tensor<[2], f32> {
  %w = relax.constant "fc/weight:0" tensor<[2], f32> = dense<[0.5, 2.0]>
  %c = relax.constant "counts" tensor<[2], i8> = dense<[3, -2]>
  %f = relax.cast %c to f32 : tensor<[2], i8>
  %y = relax.multiply %w, %f : tensor<[2], f32>, tensor<[2], f32>
  relax.return %y : tensor<[2], f32>
}
