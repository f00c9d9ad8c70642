// Printing and parsing is a fixed point, also through the generic form and bytecode.
// RUN: tir-opt %s -o %t.mlir && FileCheck %s < %t.mlir
// RUN: tir-opt %t.mlir | diff %t.mlir -
// RUN: tir-opt %s --mlir-print-op-generic | tir-opt | diff %t.mlir -
// RUN: tir-opt %s --emit-bytecode | tir-opt | diff %t.mlir -

// CHECK-LABEL: tir.func @dense(%a: buffer<[m, 128], f32>, %b: buffer<[128, 235], f32>, out %c: buffer<[m, 235], f32>) {
// CHECK: tir.block "C" spatial(i < m, j < 235) reduce(k < 128) add into %c[i, j] : buffer<[m, 235], f32> attributes {tir.write_cache_levels = [1, 2]} {
tir.func @dense(%a: buffer<[m, 128], f32>, %b: buffer<[128, 235], f32>, out %c: buffer<[m, 235], f32>) {
  tir.block "C.init" spatial(i < m, j < 235) into %c[i, j] : buffer<[m, 235], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "C" spatial(i < m, j < 235) reduce(k < 128) add into %c[i, j] : buffer<[m, 235], f32>
      attributes {tir.write_cache_levels = [1, 2]} {
    %x = tir.load %a[i, k] : buffer<[m, 128], f32>
    %y = tir.load %b[k, j] : buffer<[128, 235], f32>
    %p = arith.mulf %x, %y : f32
    tir.yield %p : f32
  }
}

// Equal polynomials are equal types, so the load may spell the size another way.
// CHECK-LABEL: tir.func private @normal_form(%x: buffer<[b + a * b, (a + 1) floordiv 2 + 1], i64>
// CHECK-SAME: sizes(a, b)
// CHECK: tir.index min(b, 3) + max(a, b) - (a mod 4) * 2
tir.func private @normal_form(%x: buffer<[(a + 1) * b, (a + 2) ceildiv 2], i64>, out %y: buffer<[], i64>) sizes(a, b) {
  tir.block "y" into %y[] : buffer<[], i64> {
    %0 = tir.load %x[0, 0] : buffer<[b * a + b, (2 * a + 6) floordiv 4], i64>
    %1 = tir.index max(b, a) - (2 * a + 8) mod 8 + min(b, 7, 3)
    %2 = arith.addi %0, %1 : i64
    tir.yield %2 : i64
  }
}

// CHECK-LABEL: tir.func @"a/b.c"(%in_0 "in:0": buffer<["batch size", "min", i8], f32>, %arg0: f32,
tir.func @"a/b.c"(%x "in:0": buffer<["batch size", "min", i8], f32>, %arg1: f32, out %y: buffer<[], f32>) {
}

// CHECK-LABEL: @statements
// CHECK: tir.assert 4 <= n and m == n, "too short"
// CHECK: tir.constant buffer<[2], f32> = dense<[1.500000e+00, 0x7FC00000]>
// CHECK: tir.view %x : buffer<[n, 4], f32> to buffer<[n * 4], f32>
// CHECK: tir.for parallel t < (n + 3) floordiv 4 {
// CHECK:   %tile = tir.alloc origin [t * 4] in stack : buffer<[4], f32, [d0 floordiv 2, d0 mod 2]>
// CHECK:   tir.if t * 4 + 3 < n {
// CHECK:     tir.for unrolled u < 2 {
// CHECK:       tir.block "tile" spatial(t * 4 <= i < min(n, t * 4 + 4)) vector(i, 4) checked into %tile[i]
// CHECK:         tir.if 1 <= i and i < n -> f32 {
// CHECK:           tir.load checked %{{.*}}[i - 1]
// CHECK: tir.call @sink(%{{.*}}) into(%y) sizes(n) : buffer<[n * 4], f32> -> buffer<[m], f32>
tir.func @statements(%x: buffer<[n, 4], f32>, %z: buffer<[m], f32>, out %y: buffer<[m], f32>) {
  tir.assert n >= 4 and m == n, "too short"
  %k = tir.constant buffer<[2], f32> = dense<[1.5, 0x7FC00000]>
  %flat = tir.view %x : buffer<[n, 4], f32> to buffer<[4 * n], f32>
  tir.for parallel t < n ceildiv 4 {
    %a = tir.alloc origin [4 * t] in stack : buffer<[4], f32, [d0 floordiv 2, d0 mod 2]>
    tir.if 4 * t + 4 <= n {
      tir.for unrolled u < 2 {
        tir.block "tile" spatial(4 * t <= i < min(4 * t + 4, n)) vector(i, 4) checked
            into %a[i] : buffer<[4], f32, [d0 floordiv 2, d0 mod 2]> {
          %v = tir.if 0 < i < n -> f32 {
            %0 = tir.load checked %flat[i - 1] : buffer<[n * 4], f32>
            tir.yield %0 : f32
          } else {
            %0 = tir.load %k[0] : buffer<[2], f32>
            tir.yield %0 : f32
          }
          tir.yield %v : f32
        }
      }
    }
  }
  tir.call @sink(%flat) into(%y) sizes(n) : buffer<[n * 4], f32> -> buffer<[m], f32>
}

tir.func private @sink(%x: buffer<[k * 4], f32>, out %y: buffer<[k], f32>) sizes(k) {
}
