// Asks for what the next iteration of a loop reads.
// RUN: %python %S/run_steps.py %s | FileCheck %s

// Four rows of 12 take 12 steps, so each asks for 4 more elements.
// ----- @matmul
%c = transform.tir.find_block "C"
%i, %k = transform.tir.tile %c [i by 4, k by 1]
transform.tir.prefetch %c load 0 at %i
transform.tir.vectorize %c along j by 4
// CHECK: tir.load %a[i, k] prefetch [i_1 * 48 + k_1 * 4 + 48]

// The next tile has 12 lines of 4, which are 20 apart. The loop over `i` may run only once, so the
// one over `k` makes all requests by itself.
// ----- @matmul
%c = transform.tir.find_block "C"
%j, %i, %k = transform.tir.tile %c [j by 4, i by 2, k by 1]
transform.tir.prefetch %c load 1 at %j
// CHECK: tir.load %b[k, j] prefetch [k_1 * 20 + j_1 * 4 + 4]

// ----- @matmul
%c = transform.tir.find_block "C"
%i = transform.tir.tile %c [i by 4]
transform.tir.prefetch %c load 1 at %i
// CHECK: error: {{.*}}the load at [k, j] does not move on by a constant distance in each iteration of loop i_1

// ----- @matmul
%c = transform.tir.find_block "C"
%i = transform.tir.tile %c [i by 4]
transform.tir.prefetch %c load 2 at %i
// CHECK: error: {{.*}}has 2 loads, counted from 0

// ----- @chain
%b = transform.tir.find_block "B"
%c = transform.tir.find_block "C"
%i = transform.tir.tile %c [i by 4]
transform.tir.prefetch %b load 0 at %i
// CHECK: error: {{.*}}loop i_1 does not hold block "B"
