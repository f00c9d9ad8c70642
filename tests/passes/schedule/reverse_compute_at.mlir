// Moves a consumer into the loop of its producer.
// RUN: %python %S/run_steps.py %s | FileCheck %s

// ----- @dense
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
%d = transform.tir.find_block "D"
transform.tir.reverse_compute_at %d, %j
// CHECK: tir.for k_1
// CHECK: tir.block "D" spatial(i_1 * 4 <= i < {{.*}}, j_1 * 8 <= j <

// ----- @chain
%b = transform.tir.find_block "B"
%c = transform.tir.find_block "C"
%i = transform.tir.tile %c [i by 4]
transform.tir.reverse_compute_at %b, %i
// CHECK: error: {{.*}}comes before the loop; use compute_at

// ----- @dense
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
%d = transform.tir.find_block "D"
transform.tir.reverse_compute_at %d, %k
// CHECK: error: {{.*}}might not finish its part

// ----- @mirror
%b = transform.tir.find_block "B"
%c = transform.tir.find_block "C"
%i = transform.tir.tile %b [i by 4]
transform.tir.reverse_compute_at %c, %i
// CHECK: error: {{.*}}may reach what another iteration computes

// ----- @diamond
%b = transform.tir.find_block "B"
%c = transform.tir.find_block "C"
%i = transform.tir.tile %b [i by 4]
transform.tir.reverse_compute_at %c, %i
// CHECK: error: {{.*}}block "U" also uses

// ----- @unsafe
%b = transform.tir.find_block "B"
%c = transform.tir.find_block "C"
%i = transform.tir.tile %b [i by 4]
transform.tir.reverse_compute_at %c, %i
// CHECK: error: {{.*}}are not all known
