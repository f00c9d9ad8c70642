// RUN: tir-opt %s --tir-specialize-tails -o %t.once.mlir
// RUN: FileCheck %s < %t.once.mlir
// RUN: tir-opt %t.once.mlir --tir-specialize-tails -o %t.twice.mlir
// RUN: diff %t.once.mlir %t.twice.mlir

// The branch stands below both parallel loops, and above the serial one.
// CHECK-LABEL: @static
// CHECK-NEXT: tir.for parallel i0
// CHECK-NEXT:   tir.for parallel j
// CHECK-NEXT:     tir.if
// CHECK-NEXT:       tir.for k
// CHECK-NEXT:         spatial(i0 * 14 <= i < i0 * 14 + 14)
// CHECK:          } else {
// CHECK-NEXT:       tir.for k
// CHECK-NEXT:         spatial(42 <= i < 55)
tir.func @static(%x: f32, out %y: buffer<[2, 2, 55], f32>) {
  tir.for parallel i0 < 4 {
    tir.for parallel j < 2 {
      tir.for k < 2 {
        tir.block "fill" spatial(i0 * 14 <= i < min(i0 * 14 + 14, 55)) vector(i, 8) into %y[j, k, i] : buffer<[2, 2, 55], f32> {
          tir.yield %x : f32
        }
      }
    }
  }
}

// CHECK-LABEL: @two_levels
// CHECK: tir.for i1
// CHECK-NEXT: tir.if
// CHECK-NEXT:   spatial([[BEGIN:.*]] <= i < [[BEGIN]] + 16)
// CHECK: } else {
// CHECK-NEXT:   spatial(224 <= i < 235)
tir.func @two_levels(%x: f32, out %y: buffer<[235], f32>) {
  tir.for i0 < 4 {
    tir.for i1 < min(15 - i0 * 4, 4) {
      tir.block "fill" spatial(i0 * 64 + i1 * 16 <= i < min(i0 * 64 + i1 * 16 + 16, 235)) vector(i, 8) into %y[i] : buffer<[235], f32> {
        tir.yield %x : f32
      }
    }
  }
}

// A full group of rows would be a loop too, so a dynamic number of them gets no branch.
// CHECK-LABEL: @many_rows
// CHECK-NEXT: tir.for group
// CHECK-NEXT: tir.block
tir.func @many_rows(%x: f32, out %y: buffer<[n, 8], f32>) sizes(n) {
  tir.for group < (n + 95) floordiv 96 {
    tir.block "fill" spatial(group * 96 <= i < min(group * 96 + 96, n), j < 8) vector(j, 8) into %y[i, j] : buffer<[n, 8], f32> {
      tir.yield %x : f32
    }
  }
}

// CHECK-LABEL: @dynamic
// CHECK:      tir.if
// CHECK-NEXT:   spatial(i0 * 8 <= i < i0 * 8 + 8)
// CHECK:      } else {
// CHECK-NEXT:   spatial(i0 * 8 <= i < n)
// EXAMPLE tir-specialize-tails
tir.func @dynamic(%x: f32, out %y: buffer<[n], f32>) sizes(n) {
  tir.for i0 < (n + 7) floordiv 8 {
    tir.block "fill" spatial(i0 * 8 <= i < min(i0 * 8 + 8, n)) vector(i, 8) into %y[i] : buffer<[n], f32> {
      tir.yield %x : f32
    }
  }
}
// END EXAMPLE

// CHECK-LABEL: @scalar_and_reducing
// CHECK-NOT: tir.if
tir.func @scalar_and_reducing(%x: f32, out %y: buffer<[13], f32>) {
  tir.for i0 < 2 {
    tir.block "fill" spatial(i0 * 8 <= i < min(i0 * 8 + 8, 13)) into %y[i] : buffer<[13], f32> {
      tir.yield %x : f32
    }
  }
  tir.for k0 < 2 {
    tir.block "sum" reduce(k0 * 8 <= k < min(k0 * 8 + 8, 13)) vector(k, 8) add into %y[0] : buffer<[13], f32> {
      tir.yield %x : f32
    }
  }
}

// CHECK-LABEL: @four_tails
// CHECK-COUNT-8: tir.block
// CHECK-NOT: tir.block
tir.func @four_tails(%x: f32, out %y: buffer<[7, 7, 7, 7], f32>) {
  tir.for a0 < 4 { tir.for b0 < 4 { tir.for c0 < 4 { tir.for d0 < 4 {
    tir.block "fill" spatial(a0 * 2 <= a < min(a0 * 2 + 2, 7), b0 * 2 <= b < min(b0 * 2 + 2, 7),
                             c0 * 2 <= c < min(c0 * 2 + 2, 7), d0 * 2 <= d < min(d0 * 2 + 2, 7))
        vector(d, 2) into %y[a, b, c, d] : buffer<[7, 7, 7, 7], f32> {
      tir.yield %x : f32
    }
  }}}}
}
