// RUN: tir-opt %s --relax-legalize | FileCheck %s

// The index does not depend on `k`, so a row is copied in vectors.
// CHECK-LABEL: tir.func private @take(
// CHECK-NEXT: tir.block "take" spatial(i < b, j < n, k < 64)
// CHECK-NEXT: tir.load %indices[i, j]
// CHECK: tir.let at0 = %{{.*}} < 100, "'relax.take' is given an index outside dimension 0, whose size is 100; the index is {}"
// CHECK-NEXT: tir.load %x[at0, k]

// CHECK-LABEL: tir.func private @scatter(
// CHECK: tir.block "scatter.copy"
// CHECK: tir.for u0 < b {
// CHECK-NEXT: tir.for u1 < n {
// CHECK-NEXT: tir.let at0 = %{{.*}}[u0, u1]
// CHECK-NEXT: tir.block "scatter" spatial(j < 64) max into %y[at0, j]
// CHECK-NEXT: tir.load %updates[j]
relax.func @main(%table: tensor<[100, 64], f32>, %ids: tensor<[b, n], i32>, %row: tensor<[64], f32>) {
  %0 = relax.take %table, %ids axis 0 : tensor<[100, 64], f32>, tensor<[b, n], i32>
  %1 = relax.scatter %row max into %table[%ids]
      : tensor<[64], f32>, tensor<[100, 64], f32>, tensor<[b, n], i32>
  relax.return
}
