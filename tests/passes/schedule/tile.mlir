// Wraps a block in loops and narrows its box.
// RUN: %python %S/run_steps.py %s | FileCheck %s

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %row = transform.tir.tile %c [i by 4, j by 8, i by 1]
// CHECK: tir.for i_1 < (m + 3) floordiv 4
// CHECK-NEXT: tir.for j_1 < 3
// CHECK-NEXT: tir.for i_2 < min(
// CHECK-NEXT: tir.block "C" {{.*}}j_1 * 8 <= j < min(

// ----- @matmul
%c = transform.tir.find_block "C"
transform.tir.tile %c [x by 4]
// CHECK: error: {{.*}}tile is refused: block "C" has no axis 'x'; its axes are [i, j, k]
// CHECK-NEXT: note: the obstacle is here

// ----- @matmul
%c = transform.tir.find_block "C"
transform.tir.tile %c [i by 0]
// CHECK: error: {{.*}}a tile size is from 1 to 1048576, not 0
