// RUN: tir-opt %s --relax-legalize | FileCheck %s

// CHECK-LABEL: tir.func private @min(
// CHECK-NEXT: tir.block "min.init" spatial(j < 3)
// CHECK-NEXT: arith.constant 127 : i8
// CHECK: tir.block "min" spatial(j < 3) reduce(i < n, k < 5) min into %y[j]
// CHECK-NEXT: tir.load %x[i, j, k]

// CHECK-LABEL: tir.func private @mean(
// CHECK-NEXT: %[[SUMS:.*]] = tir.alloc : buffer<[1, 3, 5], i64>
// CHECK: tir.block "mean" spatial(u0 < 1, j < 3, k < 5) reduce(i < n) add into %[[SUMS]][u0, j, k]
// CHECK: tir.block "mean.divide"
// CHECK: tir.index n

// CHECK-LABEL: tir.func private @sum(
// CHECK-NEXT: tir.block "sum" spatial(i < n, j < 3, k < 5) into
relax.func @main(%x: tensor<[n, 3, 5], i8>) {
  %0 = relax.min %x axes [-1, 0] : tensor<[n, 3, 5], i8>
  %1 = relax.mean %x axes [0] keep_dims : tensor<[n, 3, 5], i8>
  %2 = relax.sum %x axes [] : tensor<[n, 3, 5], i8>
  relax.return
}
