// Gives a loop to the blocks or threads of a GPU.
// RUN: %simulated %python %S/run_steps.py %s cuda | FileCheck %s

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
// CHECK: error: {{.*}}a loop over threads needs an extent with a constant bound, but that of loop i_1 is (m + 3) floordiv 4

// ----- @matmul
// In a partial tile, the last threads have nothing to do.
%c = transform.tir.find_block "C"
%group, %thread = transform.tir.tile %c [i by 8, i by 1]
transform.tir.bind %group to "block.x"
transform.tir.bind %thread to "thread.x"
// CHECK: tir.for parallel i_2 < min({{.*}}m{{.*}}) attributes {tir.bind = "thread.x"}

// ----- @windows
// Any number of loops share block.z.
%c = transform.tir.find_block "C"
%n, %y, %x = transform.tir.tile %c [n by 1, y by 2, x by 3]
transform.tir.bind %n to "block.z"
transform.tir.bind %y to "block.z"
transform.tir.bind %x to "block.z"
// CHECK-COUNT-3: tir.for parallel {{.*}}"block.z"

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
