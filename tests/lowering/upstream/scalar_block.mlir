// RUN: tir-opt %s --tir-set-target="target=cpu -mcpu=haswell" --tir-plan-memory --mlir-print-debuginfo -o %t.mlir
// RUN: tir-opt %t.mlir --tir-to-upstream | FileCheck %s --check-prefixes=CHECK,FMA
// RUN: tir-opt %t.mlir --tir-to-upstream=reference=true | FileCheck %s --check-prefixes=CHECK,PLAIN
// RUN: tir-opt %s --tir-set-target="target=cpu -mcpu=x86-64" --tir-plan-memory --tir-to-upstream \
// RUN:   | FileCheck %s --check-prefixes=CHECK,PLAIN

// The loops follow the destination's layout, and an empty reduction touches nothing.
// CHECK-LABEL: func.func @tir_entry0_product
// CHECK: scf.if
// CHECK:   scf.for %{{.*}} to %c5
// CHECK:     scf.for %{{.*}} to %c3
// CHECK:       %[[OLD:.*]] = memref.load %arg2
// CHECK:       %[[NEW:.*]] = scf.for {{.*}} iter_args(%[[SUM:.*]] = %[[OLD]])
// FMA:           math.fma %{{.*}}, %[[SUM]] : f32
// PLAIN:         arith.mulf
// PLAIN:         arith.addf %[[SUM]]
// CHECK:       memref.store %[[NEW]], %arg2
// EXAMPLE tir-to-upstream: --tir-set-target='target=cpu -mcpu=haswell' --tir-plan-memory --tir-to-upstream
tir.func @product(%a: buffer<[3, l], f32>, %b: buffer<[l, 5], f32>, out %c: buffer<[3, 5], f32, [d1, d0]>) {
  tir.block "C" spatial(i < 3, j < 5) reduce(k < l) add into %c[i, j] : buffer<[3, 5], f32, [d1, d0]> {
    %x = tir.load %a[i, k] : buffer<[3, l], f32>
    %y = tir.load %b[k, j] : buffer<[l, 5], f32>
    %p = arith.mulf %x, %y : f32
    tir.yield %p : f32
  }
}
// END EXAMPLE

// CHECK-LABEL: func.func @tir_entry1_checked
// CHECK-NOT: vector
// CHECK: cf.assert %{{.*}}, "{{.*}}.mlir:{{[0-9]+}}: block \22shift\22 writes at [i], outside a buffer<[4], f32> with the origin [2]"
// CHECK: scf.if
// CHECK:   cf.assert %{{.*}}, "source: block \22shift\22 reads at [i - 1], outside 'x', a buffer<[n], f32>"
// CHECK:   memref.load
// CHECK: } else {
tir.func @checked(%x: buffer<[n], f32>, %zero: f32, out %y: buffer<[1], f32>) {
  %t = tir.alloc origin [2] : buffer<[4], f32>
  tir.block "shift" spatial(i < 8) vector(i, 4) checked into %t[i] : buffer<[4], f32> {
    %v = tir.if 1 <= i -> f32 {
      %a = tir.load checked %x[i - 1] : buffer<[n], f32> loc("source")
      tir.yield %a : f32
    } else {
      tir.yield %zero : f32
    }
    tir.yield %v : f32
  }
}
