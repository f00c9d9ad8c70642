// RUN: tir-opt %s --tir-to-upstream | FileCheck %s
// RUN: tir-opt %s --tir-to-upstream=reference=true \
// RUN:   | FileCheck %s --check-prefix=REFERENCE --implicit-check-not=scf.parallel --implicit-check-not=vector.

// CHECK-LABEL: func.func @tir_entry0_parallel
// CHECK:      %[[COUNT:.*]] = arith.muli %arg1, %c3
// CHECK:      scf.parallel (%[[I:.*]]) = (%c0) to (%[[COUNT]])
// CHECK-NEXT:   memref.alloca() {alignment = 64 : i64} : memref<16xf32>
// CHECK:        arith.remui %[[I]], %c3
// CHECK:        arith.divui %[[I]], %c3
// CHECK:        call @tir_scratch()
// CHECK-NOT:    scf.parallel
// CHECK:        scf.for
// CHECK-NOT:      alloca
// REFERENCE-LABEL: func.func @tir_entry0_parallel
// REFERENCE-COUNT-3: scf.for
tir.func @parallel(out %y: buffer<[n, 3, 5], f32>) sizes(n) workspace(0) scratch(n * 4) {
  tir.for parallel i < n {
    tir.for parallel j < 3 {
      %row = tir.alloc in scratch at 0 : buffer<[n], f32>
      tir.for parallel k < 5 {
        %tile = tir.alloc in stack : buffer<[min(k, 2)], f32>
      }
    }
  }
}

// CHECK-LABEL: func.func @tir_entry1_unrolled
// CHECK-NOT: scf.
// CHECK-COUNT-3: vector.store
// CHECK-NEXT: return
// REFERENCE-LABEL: func.func @tir_entry1_unrolled
// REFERENCE-COUNT-2: scf.for
tir.func @unrolled(%x: f32, out %y: buffer<[3, 4], f32>) workspace(0) scratch(0) {
  tir.for parallel once < 1 {
    tir.for unrolled i < 3 {
      tir.block "fill" spatial(j < 4) vector(j, 4) into %y[i + once, j] : buffer<[3, 4], f32> {
        tir.yield %x : f32
      }
    }
  }
}

// CHECK-LABEL: func.func @tir_entry2_divisions
// CHECK: scf.for %[[I:.*]] = %c0
// CHECK:   arith.shrsi %[[I]], %c2
// CHECK:   arith.remui %[[I]], %c3
// CHECK:   %[[DIVISOR:.*]] = arith.maxsi %{{.*}}, %c1
// CHECK:   arith.remsi %{{.*}}, %[[DIVISOR]]
// CHECK:   arith.select
tir.func @divisions(out %y: buffer<[9], i64>) sizes(n) workspace(0) scratch(0) {
  tir.block "divide" spatial(i < 9) into %y[i] : buffer<[9], i64> {
    %a = tir.index i floordiv 4
    %b = tir.index i mod 3
    %c = tir.index (i - 5) floordiv n
    tir.yield %c : i64
  }
}
