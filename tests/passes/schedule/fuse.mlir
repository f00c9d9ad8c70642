// Makes one loop of two.
// RUN: %python %S/run_steps.py %s | FileCheck %s

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.fuse %i, %j
// CHECK: tir.for i_1 < {{.*}} * 3
// CHECK-NEXT: tir.for k_1 < 12

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.fuse %i, %k
// CHECK: error: {{.*}}loop k_1 is not all that loop i_1 holds

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %row = transform.tir.tile %c [i by 4, i by 1]
transform.tir.fuse %i, %row
// CHECK: error: {{.*}}depends on loop i_1

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.parallel %i
transform.tir.fuse %i, %j
// CHECK: error: {{.*}}must both be serial or both be parallel

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %col = transform.tir.tile %c [i by 1, j by 8, j by 1]
transform.tir.unroll %col
transform.tir.fuse %i, %j
// CHECK: error: {{.*}}the extent of the unrolled loop j_2 depends on them
