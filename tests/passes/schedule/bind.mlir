// Gives a loop to the blocks or threads of a GPU.
// RUN: %python %S/run_steps.py %s | FileCheck %s

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.bind %i to "block.x"
transform.tir.bind %j to "thread.x"
// CHECK: tir.for parallel i_1 {{.*}}tir.bind = "block.x"
// CHECK-NEXT: tir.for parallel j_1 < 3 {{.*}}tir.bind = "thread.x"

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.bind %i to "warp"
// CHECK: error: {{.*}}an id is "block.x", {{.*}} or "thread.z", not "warp"

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.bind %k to "block.x"
// CHECK: error: {{.*}}iterations of loop k_1 might share elements of 'c'

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.bind %i to "thread.x"
// CHECK: error: {{.*}}a loop over threads needs a constant extent

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.bind %i to "block.x"
transform.tir.bind %j to "block.x"
// CHECK: error: {{.*}}loop i_1 of the same nest is bound to block.x already

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.bind %j to "block.x"
transform.tir.bind %i to "block.x"
// CHECK: error: {{.*}}loop j_1 of the same nest is bound to block.x already

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.bind %i to "block.x"
transform.tir.bind %i to "block.y"
// CHECK: error: {{.*}}bind is refused: loop i_1 is bound already

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.bind %j to "block.x"
transform.tir.unroll %j
// CHECK: error: {{.*}}unroll is refused: loop j_1 is bound already

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.parallel %i
transform.tir.bind %j to "block.x"
transform.tir.fuse %i, %j
// CHECK: error: {{.*}}fuse is refused: loop j_1 is bound already
