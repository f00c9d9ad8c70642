// Changes the order of nested loops.
// RUN: %python %S/run_steps.py %s | FileCheck %s

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.reorder %k, %i
// CHECK: tir.for k_1
// CHECK-NEXT: tir.for j_1
// CHECK-NEXT: tir.for i_1

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.reorder %i, %i
// CHECK: error: {{.*}}the loops must differ

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.cache_write %c at %i
transform.tir.reorder %j, %i
// CHECK: error: {{.*}}nested with nothing between them

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %row = transform.tir.tile %c [i by 4, i by 1]
transform.tir.reorder %row, %i
// CHECK: error: {{.*}}depends on loop i_1

// ----- @scan
%r = transform.tir.find_loop "r"
%s = transform.tir.find_loop "s"
transform.tir.reorder %s, %r
// CHECK: error: {{.*}}may depend on each other's order
