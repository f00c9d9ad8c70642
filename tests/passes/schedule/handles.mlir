// Finds blocks and loops, and refuses a handle of the wrong kind or number.
// RUN: %python %S/run_steps.py %s | FileCheck %s

// ----- @scan
%next = transform.tir.find_block "next"
%r, %s = transform.tir.loops_around %next
transform.tir.parallel %s
// CHECK: tir.for r <
// CHECK-NEXT: tir.for parallel s < 19

// ----- @matmul
%c = transform.tir.find_block "C" in @matmul
%i, %j = transform.tir.tile %c [i by 1, j by 4]
%found = transform.tir.find_loop "j_1" inside %i
transform.tir.unroll %found
// CHECK: tir.for unrolled j_1 < 5

// A name is free again once its loop is erased, and later steps find what earlier ones made.
// ----- @chain
%c = transform.tir.find_block "C"
%i, %j = transform.tir.tile %c [i by 1, j by 4]
transform.tir.fuse %i, %j
transform.tir.tile %c [j by 2]
%found = transform.tir.find_loop "j_1"
transform.tir.unroll %found
// CHECK: tir.for unrolled j_1 < 2

// ----- @matmul
%x = transform.tir.find_block "X"
// CHECK: error: {{.*}}no block is named "X"; there are "C.init", "C"

// ----- @scan
%x = transform.tir.find_loop "x"
// CHECK: error: {{.*}}no loop is named "x"; there are "r", "s"

// ----- @matmul
%c = transform.tir.find_block "C" in @other
// CHECK: error: {{.*}}there is no tir.func @other; there are @matmul

// ----- @matmul @chain
%c = transform.tir.find_block "C"
// CHECK: error: {{.*}}2 blocks are named "C"
// CHECK-NEXT: note: one is in @matmul
// CHECK-NEXT: note: one is in @chain

// ----- @matmul @scan
%c = transform.tir.find_block "C"
%r = transform.tir.find_loop "r"
transform.tir.compute_at %c, %r
// CHECK: error: {{.*}}its handles are in different functions, @matmul and @scan

// ----- @scan
%next = transform.tir.find_block "next"
%r = transform.tir.loops_around %next
// CHECK: error: {{.*}}the loops around block "next" are [r, s]

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.tile %i [i by 2]
// CHECK: error: {{.*}}it needs a block, but is given loop "i_1"

// ----- @matmul
%c = transform.tir.find_block "C"
transform.tir.parallel %c
// CHECK: error: {{.*}}it needs a loop, but is given block "C"

// ----- @matmul
transform.tir.parallel %root
// CHECK: error: {{.*}}it needs a loop, but is given 'builtin.module'

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.fuse %i, %j
transform.tir.unroll %j
// CHECK: error: {{.*}}a handle is empty: its op was erased
// CHECK-NEXT: note: the handle is made here

// ----- @chain
%b = transform.tir.find_block "B"
%c = transform.tir.find_block "C"
transform.tir.reverse_inline %c
transform.tir.tile %b [i by 2]
// CHECK: error: {{.*}}a handle is empty: its op was erased

// ----- @chain
%b = transform.tir.find_block "B"
%c = transform.tir.find_block "C"
%both = transform.merge_handles %b, %c : !transform.any_op
transform.tir.inline %both
// CHECK: error: {{.*}}a handle holds 2 ops
