// Unrolls a short loop.
// RUN: %python %S/run_steps.py %s | FileCheck %s

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.unroll %k
// CHECK: tir.for unrolled k_1 < 12

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.unroll %i
// CHECK: error: {{.*}}has no constant bound up to 256; split it first
