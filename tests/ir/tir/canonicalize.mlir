// The stock passes respect the effects of the ops.
// RUN: tir-opt %s --canonicalize --cse | FileCheck %s

// CHECK-LABEL: @effects
// CHECK-NEXT: tir.assert 1 <= n
// CHECK-NEXT: %[[A:.*]] = tir.alloc
// CHECK-NEXT: %[[B:.*]] = tir.alloc
// CHECK-NEXT: tir.block "a" {{.*}} into %[[A]]
// CHECK-NEXT: arith.constant 1
// CHECK: tir.block "b" {{.*}} into %[[B]]
// CHECK-NEXT: %[[X:.*]] = tir.load %[[A]][i]
// CHECK-NEXT: arith.addi %[[X]], %[[X]]
tir.func @effects(%x: buffer<[n], i32>) {
  tir.assert 1 <= n, "empty"
  %unused = tir.alloc : buffer<[n], i32>
  %a = tir.alloc : buffer<[n], i32>
  %b = tir.alloc : buffer<[n], i32>
  tir.block "a" spatial(i < n) into %a[i] : buffer<[n], i32> {
    %one = arith.constant 1 : i32
    tir.yield %one : i32
  }
  tir.block "b" spatial(i < n) into %b[i] : buffer<[n], i32> {
    %0 = tir.load %a[i] : buffer<[n], i32>
    %1 = tir.load %a[i] : buffer<[n], i32>
    %2 = arith.addi %0, %1 : i32
    tir.yield %2 : i32
  }
}
