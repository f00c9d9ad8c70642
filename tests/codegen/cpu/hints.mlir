// A result larger than the caches is streamed and then fenced, and the next row is prefetched.
// RUN: tir-compile %s --target='cpu -mcpu=haswell' -o %t.so
// RUN: llvm-objdump -d %t.so | FileCheck %s
// CHECK-DAG: prefetcht1
// CHECK-DAG: vmovntps
// CHECK-DAG: sfence

relax.func @main(%x: tensor<[8192, 2048], f32>) -> tensor<[8192, 2048], f32> {
  %y = relax.softmax %x axis 1 : tensor<[8192, 2048], f32>
  relax.return %y : tensor<[8192, 2048], f32>
}
