// Shares a loop among threads.
// RUN: %python %S/run_steps.py %s | FileCheck %s

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.parallel %i
transform.tir.parallel %j
// CHECK: tir.for parallel i_1
// CHECK-NEXT: tir.for parallel j_1

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.parallel %k
// CHECK: error: {{.*}}iterations of loop k_1 might share elements of 'c'

// ----- @scan
%r = transform.tir.find_loop "r"
%s = transform.tir.find_loop "s"
transform.tir.parallel %r
// CHECK: error: {{.*}}iterations of loop r might share elements of 'c'
