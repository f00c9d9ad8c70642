// Moves a producer into the loop of its consumer.
// RUN: %python %S/run_steps.py %s | FileCheck %s

// ----- @chain
%b = transform.tir.find_block "B"
%c = transform.tir.find_block "C"
%i = transform.tir.tile %c [i by 4]
transform.tir.compute_at %b, %i
// CHECK: tir.for i_1
// CHECK-NEXT: tir.alloc origin [i_1 * 4, 0] : buffer<[4, 20], f32>
// CHECK-NEXT: tir.block "B" spatial(i_1 * 4 <= i <

// ----- @chain
%b = transform.tir.find_block "B"
%c = transform.tir.find_block "C"
%i = transform.tir.tile %b [i by 4]
transform.tir.compute_at %c, %i
// CHECK: error: {{.*}}comes after the loop; use reverse_compute_at

// ----- @chain
%b = transform.tir.find_block "B"
%c = transform.tir.find_block "C"
%i = transform.tir.tile %c [i by 4]
transform.tir.tile %b [j by 4]
transform.tir.compute_at %b, %i
// CHECK: error: {{.*}}in no loop of its own

// ----- @diamond
%b = transform.tir.find_block "B"
%c = transform.tir.find_block "C"
%i = transform.tir.tile %c [i by 4]
transform.tir.compute_at %b, %i
// CHECK: error: {{.*}}block "U" also uses

// ----- @dense
%init = transform.tir.find_block "C.init"
%d = transform.tir.find_block "D"
%i = transform.tir.tile %d [i by 4]
transform.tir.compute_at %init, %i
// CHECK: error: {{.*}}block "C" also uses

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
%init = transform.tir.find_block "C.init"
transform.tir.compute_at %init, %k
// CHECK: error: {{.*}}might share elements

// ----- @unsafe
%b = transform.tir.find_block "B"
%c = transform.tir.find_block "C"
%i = transform.tir.tile %c [i by 4]
transform.tir.compute_at %b, %i
// CHECK: error: {{.*}}may be out of bounds

// ----- @planes
%b = transform.tir.find_block "B"
%c = transform.tir.find_block "C"
%i = transform.tir.tile %c [i by 4]
transform.tir.compute_at %b, %i
// CHECK: tir.alloc origin [0, i_1 * 4, 0] : buffer<[2, 4, 10], f32>
