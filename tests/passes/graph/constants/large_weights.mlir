// Work on a stored weight is done ahead of the calls, whatever its size.
// RUN: tir-opt %s --split-input-file --relax-fold-constants --relax-lift-parameters | FileCheck %s

// CHECK-LABEL: relax.func @three_gibibytes
// CHECK-NEXT: relax.matmul
// CHECK: relax.func @prepare
// CHECK-NEXT: relax.transpose
relax.func @three_gibibytes(%x: tensor<[n, 32768], f32>, %w: tensor<[24576, 32768], f32> {tir.parameter = true})
    -> tensor<[n, 24576], f32> {
  %t = relax.transpose %w axes [1, 0] : tensor<[24576, 32768], f32>
  %y = relax.matmul %x, %t : tensor<[n, 32768], f32>, tensor<[32768, 24576], f32>
  relax.return %y : tensor<[n, 24576], f32>
}

// -----

// One repeated value is not stored, and does not grow past 2 GiB.
// CHECK-LABEL: relax.func @splat
// CHECK: relax.broadcast_to
relax.func @splat() -> tensor<[3, 268435456], f32> {
  %ones = relax.constant tensor<[268435456], f32> = dense<1.0>
  %y = relax.broadcast_to %ones to [3, 268435456] : tensor<[268435456], f32>
  relax.return %y : tensor<[3, 268435456], f32>
}
