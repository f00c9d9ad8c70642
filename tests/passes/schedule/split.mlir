// Splits a loop in two.
// RUN: %python %S/run_steps.py %s | FileCheck %s

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.split %k by 5
// CHECK: tir.for k_1 < 3
// CHECK-NEXT: tir.for k_1_in < min(

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.split %k by -1
// CHECK: error: {{.*}}a factor is from 1 to 1048576, not -1

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.parallel %i
transform.tir.split %i by 2
// CHECK: error: {{.*}}loop i_1 is parallel already

// ----- @matmul
%c = transform.tir.find_block "C"
%j, %col = transform.tir.tile %c [j by 8, j by 1]
transform.tir.unroll %col
transform.tir.split %j by 2
// CHECK: error: {{.*}}the extent of the unrolled loop j_2 depends on it
