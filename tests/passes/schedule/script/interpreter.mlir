// Every step through upstream's interpreter, after a round trip of its text.
// RUN: tir-opt %s --split-input-file | tir-opt - --split-input-file --tir-set-target='target=cpu -mcpu=haswell' --transform-interpreter | FileCheck %s

// CHECK: tir.func @chain
// CHECK-NEXT: tir.block "C"
// CHECK: transform.tir.find_block
// EXAMPLE transform.tir.find_block
tir.func @chain(%a: buffer<[m, 20], f32>, out %c: buffer<[m, 20], f32>) {
  %t = tir.alloc : buffer<[m, 20], f32>
  tir.block "B" spatial(i < m, j < 20) into %t[i, j] : buffer<[m, 20], f32> {
    %x = tir.load %a[i, j] : buffer<[m, 20], f32>
    %y = arith.addf %x, %x : f32
    tir.yield %y : f32
  }
  tir.block "C" spatial(i < m, j < 20) into %c[i, j] : buffer<[m, 20], f32> {
    %x = tir.load %t[i, j] : buffer<[m, 20], f32>
    %y = arith.mulf %x, %x : f32
    tir.yield %y : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %b = transform.tir.find_block "B"
    transform.tir.inline %b
    transform.yield
  }
}

// -----

// CHECK: tir.for parallel s
// CHECK: transform.tir.find_loop
// EXAMPLE transform.tir.find_loop
tir.func @scan(%a: buffer<[m, 20], f32>, out %c: buffer<[m, 20], f32>) {
  tir.block "first" spatial(i < m, j < 20) into %c[i, j] : buffer<[m, 20], f32> {
    %x = tir.load %a[i, j] : buffer<[m, 20], f32>
    %y = arith.addf %x, %x : f32
    tir.yield %y : f32
  }
  tir.for r < m - 1 {
    tir.for s < 19 {
      tir.block "next" spatial(r + 1 <= i < r + 2, s <= j < s + 1) into %c[i, j] : buffer<[m, 20], f32> {
        %x = tir.load %c[i - 1, j + 1] : buffer<[m, 20], f32>
        tir.yield %x : f32
      }
    }
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %s = transform.tir.find_loop "s"
    transform.tir.parallel %s
    transform.yield
  }
}

// -----

// CHECK: tir.for parallel s
// CHECK: transform.tir.loops_around
// EXAMPLE transform.tir.loops_around
tir.func @scan(%a: buffer<[m, 20], f32>, out %c: buffer<[m, 20], f32>) {
  tir.block "first" spatial(i < m, j < 20) into %c[i, j] : buffer<[m, 20], f32> {
    %x = tir.load %a[i, j] : buffer<[m, 20], f32>
    %y = arith.addf %x, %x : f32
    tir.yield %y : f32
  }
  tir.for r < m - 1 {
    tir.for s < 19 {
      tir.block "next" spatial(r + 1 <= i < r + 2, s <= j < s + 1) into %c[i, j] : buffer<[m, 20], f32> {
        %x = tir.load %c[i - 1, j + 1] : buffer<[m, 20], f32>
        tir.yield %x : f32
      }
    }
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %next = transform.tir.find_block "next"
    %r, %s = transform.tir.loops_around %next
    transform.tir.parallel %s
    transform.yield
  }
}

// -----

// CHECK: tir.for i_1 < 2
// CHECK: transform.tir.knob
// EXAMPLE transform.tir.knob
tir.func @square(%a: buffer<[8, 8], f32>, %b: buffer<[8, 16], f32>, out %c: buffer<[8, 16], f32>) {
  tir.block "C.init" spatial(i < 8, j < 16) into %c[i, j] : buffer<[8, 16], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "C" spatial(i < 8, j < 16) reduce(k < 8) add into %c[i, j] : buffer<[8, 16], f32> {
    %x = tir.load %a[i, k] : buffer<[8, 8], f32>
    %y = tir.load %b[k, j] : buffer<[8, 16], f32>
    %p = arith.mulf %x, %y : f32
    tir.yield %p : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %rows = transform.tir.knob "rows" = 4 of [2, 4]
    %c = transform.tir.find_block "C"
    %i = transform.tir.tile %c [i by %rows]
    transform.yield
  }
}

// -----

// CHECK: tir.for j_1 < 3
// CHECK: transform.tir.tile
// EXAMPLE transform.tir.tile
tir.func @matmul(%a: buffer<[m, 12], f32>, %b: buffer<[12, 20], f32>, out %c: buffer<[m, 20], f32>) {
  tir.block "C.init" spatial(i < m, j < 20) into %c[i, j] : buffer<[m, 20], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "C" spatial(i < m, j < 20) reduce(k < 12) add into %c[i, j] : buffer<[m, 20], f32> {
    %x = tir.load %a[i, k] : buffer<[m, 12], f32>
    %y = tir.load %b[k, j] : buffer<[12, 20], f32>
    %p = arith.mulf %x, %y : f32
    tir.yield %p : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %c = transform.tir.find_block "C"
    %i, %j = transform.tir.tile %c [i by 4, j by 8]
    transform.yield
  }
}

// -----

// CHECK: vector(j, 8)
// CHECK: transform.tir.vectorize
// EXAMPLE transform.tir.vectorize
tir.func @square(%a: buffer<[8, 8], f32>, %b: buffer<[8, 16], f32>, out %c: buffer<[8, 16], f32>) {
  tir.block "C.init" spatial(i < 8, j < 16) into %c[i, j] : buffer<[8, 16], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "C" spatial(i < 8, j < 16) reduce(k < 8) add into %c[i, j] : buffer<[8, 16], f32> {
    %x = tir.load %a[i, k] : buffer<[8, 8], f32>
    %y = tir.load %b[k, j] : buffer<[8, 16], f32>
    %p = arith.mulf %x, %y : f32
    tir.yield %p : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %c = transform.tir.find_block "C"
    %i, %j = transform.tir.tile %c [i by 4, j by 8]
    %k = transform.tir.tile %c [k by 1]
    transform.tir.vectorize %c along j by 8
    transform.yield
  }
}

// -----

// CHECK: tir.for k_1_in < 4
// CHECK: transform.tir.split
// EXAMPLE transform.tir.split
tir.func @square(%a: buffer<[8, 8], f32>, %b: buffer<[8, 16], f32>, out %c: buffer<[8, 16], f32>) {
  tir.block "C.init" spatial(i < 8, j < 16) into %c[i, j] : buffer<[8, 16], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "C" spatial(i < 8, j < 16) reduce(k < 8) add into %c[i, j] : buffer<[8, 16], f32> {
    %x = tir.load %a[i, k] : buffer<[8, 8], f32>
    %y = tir.load %b[k, j] : buffer<[8, 16], f32>
    %p = arith.mulf %x, %y : f32
    tir.yield %p : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %c = transform.tir.find_block "C"
    %k = transform.tir.tile %c [k by 1]
    %k_in = transform.tir.split %k by 4
    transform.yield
  }
}

// -----

// CHECK: tir.for i_1 < 4
// CHECK: transform.tir.fuse
// EXAMPLE transform.tir.fuse
tir.func @square(%a: buffer<[8, 8], f32>, %b: buffer<[8, 16], f32>, out %c: buffer<[8, 16], f32>) {
  tir.block "C.init" spatial(i < 8, j < 16) into %c[i, j] : buffer<[8, 16], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "C" spatial(i < 8, j < 16) reduce(k < 8) add into %c[i, j] : buffer<[8, 16], f32> {
    %x = tir.load %a[i, k] : buffer<[8, 8], f32>
    %y = tir.load %b[k, j] : buffer<[8, 16], f32>
    %p = arith.mulf %x, %y : f32
    tir.yield %p : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %c = transform.tir.find_block "C"
    %i, %j = transform.tir.tile %c [i by 4, j by 8]
    transform.tir.fuse %i, %j
    transform.yield
  }
}

// -----

// CHECK: tir.for j_1
// CHECK-NEXT: tir.for i_1
// CHECK: transform.tir.reorder
// EXAMPLE transform.tir.reorder
tir.func @square(%a: buffer<[8, 8], f32>, %b: buffer<[8, 16], f32>, out %c: buffer<[8, 16], f32>) {
  tir.block "C.init" spatial(i < 8, j < 16) into %c[i, j] : buffer<[8, 16], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "C" spatial(i < 8, j < 16) reduce(k < 8) add into %c[i, j] : buffer<[8, 16], f32> {
    %x = tir.load %a[i, k] : buffer<[8, 8], f32>
    %y = tir.load %b[k, j] : buffer<[8, 16], f32>
    %p = arith.mulf %x, %y : f32
    tir.yield %p : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %c = transform.tir.find_block "C"
    %i, %j = transform.tir.tile %c [i by 4, j by 8]
    transform.tir.reorder %j, %i
    transform.yield
  }
}

// -----

// CHECK: tir.for parallel i_1
// CHECK: transform.tir.parallel
// EXAMPLE transform.tir.parallel
tir.func @square(%a: buffer<[8, 8], f32>, %b: buffer<[8, 16], f32>, out %c: buffer<[8, 16], f32>) {
  tir.block "C.init" spatial(i < 8, j < 16) into %c[i, j] : buffer<[8, 16], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "C" spatial(i < 8, j < 16) reduce(k < 8) add into %c[i, j] : buffer<[8, 16], f32> {
    %x = tir.load %a[i, k] : buffer<[8, 8], f32>
    %y = tir.load %b[k, j] : buffer<[8, 16], f32>
    %p = arith.mulf %x, %y : f32
    tir.yield %p : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %c = transform.tir.find_block "C"
    %i, %j = transform.tir.tile %c [i by 4, j by 8]
    transform.tir.parallel %i
    transform.yield
  }
}

// -----

// CHECK: tir.for unrolled j_1
// CHECK: transform.tir.unroll
// EXAMPLE transform.tir.unroll
tir.func @square(%a: buffer<[8, 8], f32>, %b: buffer<[8, 16], f32>, out %c: buffer<[8, 16], f32>) {
  tir.block "C.init" spatial(i < 8, j < 16) into %c[i, j] : buffer<[8, 16], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "C" spatial(i < 8, j < 16) reduce(k < 8) add into %c[i, j] : buffer<[8, 16], f32> {
    %x = tir.load %a[i, k] : buffer<[8, 8], f32>
    %y = tir.load %b[k, j] : buffer<[8, 16], f32>
    %p = arith.mulf %x, %y : f32
    tir.yield %p : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %c = transform.tir.find_block "C"
    %i, %j = transform.tir.tile %c [i by 4, j by 8]
    transform.tir.unroll %j
    transform.yield
  }
}

// -----

// CHECK: tir.bind = "block.x"
// CHECK: transform.tir.bind
// EXAMPLE transform.tir.bind
tir.func @square(%a: buffer<[8, 8], f32>, %b: buffer<[8, 16], f32>, out %c: buffer<[8, 16], f32>) {
  tir.block "C.init" spatial(i < 8, j < 16) into %c[i, j] : buffer<[8, 16], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "C" spatial(i < 8, j < 16) reduce(k < 8) add into %c[i, j] : buffer<[8, 16], f32> {
    %x = tir.load %a[i, k] : buffer<[8, 8], f32>
    %y = tir.load %b[k, j] : buffer<[8, 16], f32>
    %p = arith.mulf %x, %y : f32
    tir.yield %p : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %c = transform.tir.find_block "C"
    %i, %j = transform.tir.tile %c [i by 4, j by 8]
    transform.tir.bind %i to "block.x"
    transform.yield
  }
}

// -----

// CHECK: tir.for i_1
// CHECK-NEXT: tir.alloc
// CHECK: transform.tir.compute_at
// EXAMPLE transform.tir.compute_at
tir.func @chain(%a: buffer<[m, 20], f32>, out %c: buffer<[m, 20], f32>) {
  %t = tir.alloc : buffer<[m, 20], f32>
  tir.block "B" spatial(i < m, j < 20) into %t[i, j] : buffer<[m, 20], f32> {
    %x = tir.load %a[i, j] : buffer<[m, 20], f32>
    %y = arith.addf %x, %x : f32
    tir.yield %y : f32
  }
  tir.block "C" spatial(i < m, j < 20) into %c[i, j] : buffer<[m, 20], f32> {
    %x = tir.load %t[i, j] : buffer<[m, 20], f32>
    %y = arith.mulf %x, %x : f32
    tir.yield %y : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %b = transform.tir.find_block "B"
    %c = transform.tir.find_block "C"
    %i = transform.tir.tile %c [i by 4]
    transform.tir.compute_at %b, %i
    transform.yield
  }
}

// -----

// CHECK: tir.for i_1
// CHECK-NEXT: tir.alloc
// CHECK: transform.tir.reverse_compute_at
// EXAMPLE transform.tir.reverse_compute_at
tir.func @chain(%a: buffer<[m, 20], f32>, out %c: buffer<[m, 20], f32>) {
  %t = tir.alloc : buffer<[m, 20], f32>
  tir.block "B" spatial(i < m, j < 20) into %t[i, j] : buffer<[m, 20], f32> {
    %x = tir.load %a[i, j] : buffer<[m, 20], f32>
    %y = arith.addf %x, %x : f32
    tir.yield %y : f32
  }
  tir.block "C" spatial(i < m, j < 20) into %c[i, j] : buffer<[m, 20], f32> {
    %x = tir.load %t[i, j] : buffer<[m, 20], f32>
    %y = arith.mulf %x, %x : f32
    tir.yield %y : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %b = transform.tir.find_block "B"
    %c = transform.tir.find_block "C"
    %i = transform.tir.tile %b [i by 4]
    transform.tir.reverse_compute_at %c, %i
    transform.yield
  }
}

// -----

// CHECK: tir.func @mirror
// CHECK-NEXT: tir.block "C"
// CHECK: transform.tir.inline
// EXAMPLE transform.tir.inline
tir.func @mirror(%a: buffer<[m, 20], f32>, out %c: buffer<[m, 20], f32>) {
  %t = tir.alloc : buffer<[m, 20], f32>
  tir.block "B" spatial(i < m, j < 20) into %t[i, j] : buffer<[m, 20], f32> {
    %x = tir.load %a[i, j] : buffer<[m, 20], f32>
    %y = arith.addf %x, %x : f32
    tir.yield %y : f32
  }
  tir.block "C" spatial(i < m, j < 20) into %c[i, j] : buffer<[m, 20], f32> {
    %x = tir.load %t[m - 1 - i, j] : buffer<[m, 20], f32>
    %y = arith.mulf %x, %x : f32
    tir.yield %y : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %b = transform.tir.find_block "B"
    transform.tir.inline %b
    transform.yield
  }
}

// -----

// CHECK: tir.for i_1
// CHECK-NEXT: tir.block "C"
// CHECK: transform.tir.reverse_inline
// EXAMPLE transform.tir.reverse_inline
tir.func @chain(%a: buffer<[m, 20], f32>, out %c: buffer<[m, 20], f32>) {
  %t = tir.alloc : buffer<[m, 20], f32>
  tir.block "B" spatial(i < m, j < 20) into %t[i, j] : buffer<[m, 20], f32> {
    %x = tir.load %a[i, j] : buffer<[m, 20], f32>
    %y = arith.addf %x, %x : f32
    tir.yield %y : f32
  }
  tir.block "C" spatial(i < m, j < 20) into %c[i, j] : buffer<[m, 20], f32> {
    %x = tir.load %t[i, j] : buffer<[m, 20], f32>
    %y = arith.mulf %x, %x : f32
    tir.yield %y : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %b = transform.tir.find_block "B"
    %c = transform.tir.find_block "C"
    %i = transform.tir.tile %b [i by 4]
    transform.tir.reverse_inline %c
    transform.yield
  }
}

// -----

// CHECK: tir.block "C.read"
// CHECK: transform.tir.cache_read
// EXAMPLE transform.tir.cache_read
tir.func @square(%a: buffer<[8, 8], f32>, %b: buffer<[8, 16], f32>, out %c: buffer<[8, 16], f32>) {
  tir.block "C.init" spatial(i < 8, j < 16) into %c[i, j] : buffer<[8, 16], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "C" spatial(i < 8, j < 16) reduce(k < 8) add into %c[i, j] : buffer<[8, 16], f32> {
    %x = tir.load %a[i, k] : buffer<[8, 8], f32>
    %y = tir.load %b[k, j] : buffer<[8, 16], f32>
    %p = arith.mulf %x, %y : f32
    tir.yield %p : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %c = transform.tir.find_block "C"
    %i, %j = transform.tir.tile %c [i by 4, j by 8]
    %panel = transform.tir.cache_read %c of "b" at %j
    transform.yield
  }
}

// -----

// CHECK: tir.block "C.store"
// CHECK: transform.tir.cache_write
// EXAMPLE transform.tir.cache_write
tir.func @square(%a: buffer<[8, 8], f32>, %b: buffer<[8, 16], f32>, out %c: buffer<[8, 16], f32>) {
  tir.block "C.init" spatial(i < 8, j < 16) into %c[i, j] : buffer<[8, 16], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "C" spatial(i < 8, j < 16) reduce(k < 8) add into %c[i, j] : buffer<[8, 16], f32> {
    %x = tir.load %a[i, k] : buffer<[8, 8], f32>
    %y = tir.load %b[k, j] : buffer<[8, 16], f32>
    %p = arith.mulf %x, %y : f32
    tir.yield %p : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %c = transform.tir.find_block "C"
    %i, %j = transform.tir.tile %c [i by 4, j by 8]
    %store = transform.tir.cache_write %c at %j
    transform.yield
  }
}

// -----

// CHECK: f32, [d1, d0]>
// CHECK: transform.tir.change_layout
// EXAMPLE transform.tir.change_layout
tir.func @chain(%a: buffer<[m, 20], f32>, out %c: buffer<[m, 20], f32>) {
  %t = tir.alloc : buffer<[m, 20], f32>
  tir.block "B" spatial(i < m, j < 20) into %t[i, j] : buffer<[m, 20], f32> {
    %x = tir.load %a[i, j] : buffer<[m, 20], f32>
    %y = arith.addf %x, %x : f32
    tir.yield %y : f32
  }
  tir.block "C" spatial(i < m, j < 20) into %c[i, j] : buffer<[m, 20], f32> {
    %x = tir.load %t[i, j] : buffer<[m, 20], f32>
    %y = arith.mulf %x, %x : f32
    tir.yield %y : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %b = transform.tir.find_block "B"
    transform.tir.change_layout %b to [d1, d0]
    transform.yield
  }
}

// -----

// CHECK: buffer<[m, 24], f32>
// CHECK: transform.tir.pad
// EXAMPLE transform.tir.pad
tir.func @chain(%a: buffer<[m, 20], f32>, out %c: buffer<[m, 20], f32>) {
  %t = tir.alloc : buffer<[m, 20], f32>
  tir.block "B" spatial(i < m, j < 20) into %t[i, j] : buffer<[m, 20], f32> {
    %x = tir.load %a[i, j] : buffer<[m, 20], f32>
    %y = arith.addf %x, %x : f32
    tir.yield %y : f32
  }
  tir.block "C" spatial(i < m, j < 20) into %c[i, j] : buffer<[m, 20], f32> {
    %x = tir.load %t[i, j] : buffer<[m, 20], f32>
    %y = arith.mulf %x, %x : f32
    tir.yield %y : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %b = transform.tir.find_block "B"
    transform.tir.pad %b by [0, 4]
    transform.yield
  }
}

// -----

// CHECK: prefetch [i_1 * 64 + j_1 * 16 + 64]
// CHECK: transform.tir.prefetch
// EXAMPLE transform.tir.prefetch
tir.func @twice(%a: buffer<[m, 64], f32>, out %b: buffer<[m, 64], f32>) {
  tir.block "B" spatial(i < m, j < 64) into %b[i, j] : buffer<[m, 64], f32> {
    %x = tir.load %a[i, j] : buffer<[m, 64], f32>
    %y = arith.addf %x, %x : f32
    tir.yield %y : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %b = transform.tir.find_block "B"
    %i, %j = transform.tir.tile %b [i by 1, j by 16]
    transform.tir.prefetch %b load 0 at %i
    transform.yield
  }
}

// -----

// CHECK: tir.block "P.border"
// CHECK: transform.tir.pad_in_place
// EXAMPLE transform.tir.pad_in_place
tir.func @steps(%a: buffer<[8], f32>, out %c: buffer<[8], f32>) {
  %b = tir.alloc : buffer<[8], f32>
  %p = tir.alloc : buffer<[9], f32>
  tir.block "B" spatial(i < 8) into %b[i] : buffer<[8], f32> {
    %x = tir.load %a[i] : buffer<[8], f32>
    %y = math.exp %x : f32
    tir.yield %y : f32
  }
  tir.block "P" spatial(i < 9) into %p[i] : buffer<[9], f32> {
    %x = tir.if 1 <= i -> f32 {
      %y = tir.load %b[i - 1] : buffer<[8], f32>
      tir.yield %y : f32
    } else {
      %zero = arith.constant 0.0 : f32
      tir.yield %zero : f32
    }
    tir.yield %x : f32
  }
  tir.block "C" spatial(i < 8) into %c[i] : buffer<[8], f32> {
    %x = tir.load %p[i + 1] : buffer<[9], f32>
    %y = tir.load %p[i] : buffer<[9], f32>
    %z = arith.subf %x, %y : f32
    tir.yield %z : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %p = transform.tir.find_block "P"
    transform.tir.pad_in_place %p
    transform.yield
  }
}

// -----

// CHECK: streaming into
// CHECK: transform.tir.stream
// EXAMPLE transform.tir.stream
tir.func @twice(%a: buffer<[m, 64], f32>, out %b: buffer<[m, 64], f32>) {
  tir.block "B" spatial(i < m, j < 64) into %b[i, j] : buffer<[m, 64], f32> {
    %x = tir.load %a[i, j] : buffer<[m, 64], f32>
    %y = arith.addf %x, %x : f32
    tir.yield %y : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %b = transform.tir.find_block "B"
    transform.tir.stream %b
    transform.yield
  }
}

// -----

// CHECK: tir.block "C.partial"
// CHECK: transform.tir.factor_reduction
// EXAMPLE transform.tir.factor_reduction
tir.func @square(%a: buffer<[8, 8], f32>, %b: buffer<[8, 16], f32>, out %c: buffer<[8, 16], f32>) {
  tir.block "C.init" spatial(i < 8, j < 16) into %c[i, j] : buffer<[8, 16], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "C" spatial(i < 8, j < 16) reduce(k < 8) add into %c[i, j] : buffer<[8, 16], f32> {
    %x = tir.load %a[i, k] : buffer<[8, 8], f32>
    %y = tir.load %b[k, j] : buffer<[8, 16], f32>
    %p = arith.mulf %x, %y : f32
    tir.yield %p : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %c = transform.tir.find_block "C"
    %partial = transform.tir.factor_reduction %c along k by 4
    transform.yield
  }
}

// -----

// CHECK: tir.block "C.tile"
// CHECK: transform.tir.tensorize
// EXAMPLE transform.tir.tensorize
tir.func @square(%a: buffer<[8, 8], f32>, %b: buffer<[8, 16], f32>, out %c: buffer<[8, 16], f32>) {
  tir.block "C.init" spatial(i < 8, j < 16) into %c[i, j] : buffer<[8, 16], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "C" spatial(i < 8, j < 16) reduce(k < 8) add into %c[i, j] : buffer<[8, 16], f32> {
    %x = tir.load %a[i, k] : buffer<[8, 8], f32>
    %y = tir.load %b[k, j] : buffer<[8, 16], f32>
    %p = arith.mulf %x, %y : f32
    tir.yield %p : f32
  }
}
tir.func private @product(%a: buffer<[4, 8], f32>, %b: buffer<[8, 8], f32>, out %c: buffer<[4, 8], f32>) {
  tir.block "tile" spatial(i < 4, j < 8) reduce(k < 8) add into %c[i, j] : buffer<[4, 8], f32> {
    %x = tir.load %a[i, k] : buffer<[4, 8], f32>
    %y = tir.load %b[k, j] : buffer<[8, 8], f32>
    %p = arith.mulf %x, %y : f32
    tir.yield %p : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %c = transform.tir.find_block "C"
    %i, %j = transform.tir.tile %c [i by 4, j by 8]
    transform.tir.tensorize %c as @product
    transform.yield
  }
}

// -----

// CHECK: {tir.unroll = 2
// CHECK: transform.tir.annotate
// EXAMPLE transform.tir.annotate
tir.func @square(%a: buffer<[8, 8], f32>, %b: buffer<[8, 16], f32>, out %c: buffer<[8, 16], f32>) {
  tir.block "C.init" spatial(i < 8, j < 16) into %c[i, j] : buffer<[8, 16], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "C" spatial(i < 8, j < 16) reduce(k < 8) add into %c[i, j] : buffer<[8, 16], f32> {
    %x = tir.load %a[i, k] : buffer<[8, 8], f32>
    %y = tir.load %b[k, j] : buffer<[8, 16], f32>
    %p = arith.mulf %x, %y : f32
    tir.yield %p : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %c = transform.tir.find_block "C"
    transform.tir.annotate %c "tir.unroll" = 2
    transform.yield
  }
}

// -----

// CHECK: {tir.rule = "fallback"}
// CHECK: transform.tir.remove_annotation
// EXAMPLE transform.tir.remove_annotation
tir.func @square(%a: buffer<[8, 8], f32>, %b: buffer<[8, 16], f32>, out %c: buffer<[8, 16], f32>) {
  tir.block "C.init" spatial(i < 8, j < 16) into %c[i, j] : buffer<[8, 16], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "C" spatial(i < 8, j < 16) reduce(k < 8) add into %c[i, j] : buffer<[8, 16], f32> {
    %x = tir.load %a[i, k] : buffer<[8, 8], f32>
    %y = tir.load %b[k, j] : buffer<[8, 16], f32>
    %p = arith.mulf %x, %y : f32
    tir.yield %p : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %c = transform.tir.find_block "C"
    transform.tir.annotate %c "tir.unroll" = 2
    transform.tir.annotate %c "tir.rule" = "fallback"
    transform.tir.remove_annotation %c "tir.unroll"
    transform.yield
  }
}

// -----

// CHECK: tir.block "C" {{.*}} vector(j,
// CHECK: transform.tir.apply_rules
// EXAMPLE transform.tir.apply_rules: --tir-set-target='target=cpu -mcpu=haswell' --transform-interpreter
tir.func @square(%a: buffer<[8, 8], f32>, %b: buffer<[8, 16], f32>, out %c: buffer<[8, 16], f32>) {
  tir.block "C.init" spatial(i < 8, j < 16) into %c[i, j] : buffer<[8, 16], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "C" spatial(i < 8, j < 16) reduce(k < 8) add into %c[i, j] : buffer<[8, 16], f32> {
    %x = tir.load %a[i, k] : buffer<[8, 8], f32>
    %y = tir.load %b[k, j] : buffer<[8, 16], f32>
    %p = arith.mulf %x, %y : f32
    tir.yield %p : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.tir.apply_rules
    transform.yield
  }
}

// -----

// CHECK: tir.block "C.partial"
// CHECK: transform.tir.split_reduction %C along k by 4
// EXAMPLE transform.tir.split_reduction
tir.func @square(%a: buffer<[8, 8], f32>, %b: buffer<[8, 16], f32>, out %c: buffer<[8, 16], f32>) {
  tir.block "C.init" spatial(i < 8, j < 16) into %c[i, j] : buffer<[8, 16], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "C" spatial(i < 8, j < 16) reduce(k < 8) add into %c[i, j] : buffer<[8, 16], f32> {
    %x = tir.load %a[i, k] : buffer<[8, 8], f32>
    %y = tir.load %b[k, j] : buffer<[8, 16], f32>
    %p = arith.mulf %x, %y : f32
    tir.yield %p : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %c = transform.tir.find_block "C"
    %partial = transform.tir.split_reduction %c along k by 4
    transform.yield
  }
}

// -----

// CHECK: tir.block "C" {{.*}} reduce(s < 6)
// CHECK: transform.tir.reindex %C [r, s]
// EXAMPLE transform.tir.reindex
tir.func @windows(%a: buffer<[m, 6, 7], f32>, %b: buffer<[2, 3], f32>, out %c: buffer<[m, 5, 5], f32>) {
  %t = tir.alloc : buffer<[m, 5, 5], f32>
  tir.block "C.init" spatial(n < m, y < 5, x < 5) into %t[n, y, x] : buffer<[m, 5, 5], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "C" spatial(n < m, y < 5, x < 5) reduce(r < 2, s < 3) add into %t[n, y, x] : buffer<[m, 5, 5], f32> {
    %u = tir.load %a[n, y + r, x + s] : buffer<[m, 6, 7], f32>
    %v = tir.load %b[r, s] : buffer<[2, 3], f32>
    %p = arith.mulf %u, %v : f32
    tir.yield %p : f32
  }
  tir.block "D" spatial(n < m, y < 5, x < 5) into %c[n, y, x] : buffer<[m, 5, 5], f32> {
    %u = tir.load %t[n, y, x] : buffer<[m, 5, 5], f32>
    %v = arith.addf %u, %u : f32
    tir.yield %v : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %c = transform.tir.find_block "C"
    transform.tir.reindex %c [r, s]
    transform.tir.reindex %c [y, x]
    transform.yield
  }
}

// -----

// CHECK: tir.block "C.factor"
// CHECK: transform.tir.cache_factor %C, 0
// EXAMPLE transform.tir.cache_factor
tir.func @square(%a: buffer<[8, 8], f32>, %b: buffer<[8, 16], f32>, out %c: buffer<[8, 16], f32>) {
  tir.block "C.init" spatial(i < 8, j < 16) into %c[i, j] : buffer<[8, 16], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "C" spatial(i < 8, j < 16) reduce(k < 8) add into %c[i, j] : buffer<[8, 16], f32> {
    %x = tir.load %a[i, k] : buffer<[8, 8], f32>
    %y = tir.load %b[k, j] : buffer<[8, 16], f32>
    %p = arith.mulf %x, %y : f32
    tir.yield %p : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %c = transform.tir.find_block "C"
    %k = transform.tir.tile %c [k by 4]
    %a = transform.tir.cache_factor %c, 0
    transform.yield
  }
}

// -----

// CHECK: tir.scope = "shared"
// CHECK: transform.tir.set_scope %B to "shared"
// EXAMPLE transform.tir.set_scope
tir.func @chain(%a: buffer<[m, 20], f32>, out %c: buffer<[m, 20], f32>) {
  %t = tir.alloc : buffer<[m, 20], f32>
  tir.block "B" spatial(i < m, j < 20) into %t[i, j] : buffer<[m, 20], f32> {
    %x = tir.load %a[i, j] : buffer<[m, 20], f32>
    %y = arith.addf %x, %x : f32
    tir.yield %y : f32
  }
  tir.block "C" spatial(i < m, j < 20) into %c[i, j] : buffer<[m, 20], f32> {
    %x = tir.load %t[i, j] : buffer<[m, 20], f32>
    %y = arith.mulf %x, %x : f32
    tir.yield %y : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %b = transform.tir.find_block "B"
    %c = transform.tir.find_block "C"
    %i = transform.tir.tile %c [i by 4]
    transform.tir.compute_at %b, %i
    transform.tir.set_scope %b to "shared"
    transform.yield
  }
}

// -----

// CHECK: tir.instruction = "matrix"
// CHECK: transform.tir.distribute %C.init [j 4 by 2, * 2, i 8 by 1]
// CHECK: transform.tir.distribute %C [j 2 by 8] using "mma"
// EXAMPLE transform.tir.distribute
tir.func @square(%a: buffer<[8, 8], f32>, %b: buffer<[8, 16], f32>, out %c: buffer<[8, 16], f32>) {
  tir.block "C.init" spatial(i < 8, j < 16) into %c[i, j] : buffer<[8, 16], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "C" spatial(i < 8, j < 16) reduce(k < 8) add into %c[i, j] : buffer<[8, 16], f32> {
    %x = tir.load %a[i, k] : buffer<[8, 8], f32>
    %y = tir.load %b[k, j] : buffer<[8, 16], f32>
    %p = arith.mulf %x, %y : f32
    tir.yield %p : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %init = transform.tir.find_block "C.init"
    %c = transform.tir.find_block "C"
    transform.tir.distribute %init [j 4 by 2, * 2, i 8 by 1]
    transform.tir.distribute %c [j 2 by 8] using "mma"
    transform.yield
  }
}

// -----

// CHECK: tir.stages = 3
// CHECK: transform.tir.pipeline %k by 3
// EXAMPLE transform.tir.pipeline
tir.func @square(%a: buffer<[8, 8], f32>, %b: buffer<[8, 16], f32>, out %c: buffer<[8, 16], f32>) {
  tir.block "C.init" spatial(i < 8, j < 16) into %c[i, j] : buffer<[8, 16], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "C" spatial(i < 8, j < 16) reduce(k < 8) add into %c[i, j] : buffer<[8, 16], f32> {
    %x = tir.load %a[i, k] : buffer<[8, 8], f32>
    %y = tir.load %b[k, j] : buffer<[8, 16], f32>
    %p = arith.mulf %x, %y : f32
    tir.yield %p : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %c = transform.tir.find_block "C"
    %k = transform.tir.tile %c [k by 2]
    %b = transform.tir.cache_factor %c, 1
    transform.tir.pipeline %k by 3
    transform.yield
  }
}

// -----

// CHECK: tir.block "T.scale"
// CHECK: transform.tir.online_softmax %M by 8
// EXAMPLE transform.tir.online_softmax
tir.func @mean(%a: buffer<[m, 20], f32>, %b: buffer<[20], f32>, out %c: buffer<[m], f32>) {
  %max = tir.alloc : buffer<[m], f32>
  %w = tir.alloc : buffer<[m, 20], f32>
  %z = tir.alloc : buffer<[m], f32>
  %t = tir.alloc : buffer<[m], f32>
  tir.block "Z.init" spatial(i < m) into %z[i] : buffer<[m], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "T.init" spatial(i < m) into %t[i] : buffer<[m], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "M.init" spatial(i < m) into %max[i] : buffer<[m], f32> {
    %lowest = arith.constant 0xFF800000 : f32
    tir.yield %lowest : f32
  }
  tir.block "M" spatial(i < m) reduce(k < 20) max into %max[i] : buffer<[m], f32> {
    %x = tir.load %a[i, k] : buffer<[m, 20], f32>
    tir.yield %x : f32
  }
  tir.block "W" spatial(i < m, k < 20) into %w[i, k] : buffer<[m, 20], f32> {
    %x = tir.load %a[i, k] : buffer<[m, 20], f32>
    %top = tir.load %max[i] : buffer<[m], f32>
    %d = arith.subf %x, %top : f32
    %e = math.exp %d : f32
    tir.yield %e : f32
  }
  tir.block "Z" spatial(i < m) reduce(k < 20) add into %z[i] : buffer<[m], f32> {
    %x = tir.load %w[i, k] : buffer<[m, 20], f32>
    tir.yield %x : f32
  }
  tir.block "T" spatial(i < m) reduce(k < 20) add into %t[i] : buffer<[m], f32> {
    %x = tir.load %w[i, k] : buffer<[m, 20], f32>
    %v = tir.load %b[k] : buffer<[20], f32>
    %p = arith.mulf %x, %v : f32
    tir.yield %p : f32
  }
  tir.block "C" spatial(i < m) into %c[i] : buffer<[m], f32> {
    %total = tir.load %t[i] : buffer<[m], f32>
    %sum = tir.load %z[i] : buffer<[m], f32>
    %q = arith.divf %total, %sum : f32
    tir.yield %q : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %max = transform.tir.find_block "M"
    %k = transform.tir.online_softmax %max by 8
    transform.yield
  }
}
