// Replaces blocks by the implementation of an intrinsic.
// RUN: %python %S/run_steps.py %s | FileCheck %s

// ----- @square @product @fast_product
%c = transform.tir.find_block "C"
%i, %j = transform.tir.tile %c [i by 4, j by 8]
transform.tir.parallel %i
transform.tir.tensorize %c as @product using @fast_product
// CHECK: tir.for j_1 < 2
// CHECK-NEXT: tir.for i_1_1 < 8
// CHECK-NEXT: tir.block "C.step" {{.*}} vector(s, 8) add into %c[{{.*}}i_1 * 4{{.*}}j_1 * 8
// CHECK-NOT: tir.func private

// ----- @square @whole_product
%c = transform.tir.find_block "C"
%i, %j = transform.tir.tile %c [i by 4, j by 8]
%init = transform.tir.find_block "C.init"
transform.tir.compute_at %init, %j
transform.tir.tensorize %c as @whole_product
// CHECK: tir.for j_1 < 2
// CHECK-NEXT: tir.block "C.zero" spatial(i < 4, j < 8)
// CHECK: tir.block "C.tile"

// ----- @square @product
%c = transform.tir.find_block "C"
transform.tir.tensorize %c as @product
// CHECK: error: {{.*}}its extents are spatial [8, 16] reduce [8], not spatial [4, 8] reduce [8]

// ----- @matmul @product
%c = transform.tir.find_block "C"
%i, %j = transform.tir.tile %c [i by 4, j by 8]
transform.tir.tensorize %c as @product
// CHECK: error: {{.*}}the extent of 'i', {{.*}}, is not constant

// ----- @square @sums
%c = transform.tir.find_block "C"
%i, %j = transform.tir.tile %c [i by 4, j by 8]
transform.tir.tensorize %c as @sums
// CHECK: error: {{.*}}it has 'arith.mulf' where the intrinsic has 'arith.addf'

// ----- @square @largest
%c = transform.tir.find_block "C"
%i, %j = transform.tir.tile %c [i by 4, j by 8]
transform.tir.tensorize %c as @largest
// CHECK: error: {{.*}}it does add into 1 buffer(s), not max into 1

// ----- @square @transposed
%c = transform.tir.find_block "C"
%i, %j = transform.tir.tile %c [i by 4, j by 8]
transform.tir.tensorize %c as @transposed
// CHECK: error: {{.*}}the access at [k, j] is not that at [j, k] with an offset

// ----- @square @whole_product
%c = transform.tir.find_block "C"
%i, %j = transform.tir.tile %c [i by 4, j by 8]
transform.tir.tensorize %c as @whole_product
// CHECK: error: {{.*}}describes 2 blocks, but no block stands just before block "C"

// ----- @square @fast_product
%c = transform.tir.find_block "C"
%i, %j = transform.tir.tile %c [i by 4, j by 8]
transform.tir.tensorize %c as @fast_product
// CHECK: error: {{.*}}a description holds only blocks

// ----- @square @any_product
%c = transform.tir.find_block "C"
%i, %j = transform.tir.tile %c [i by 4, j by 8]
transform.tir.tensorize %c as @any_product
// CHECK: error: {{.*}}an intrinsic has constant shapes

// ----- @square @product @any_product
%c = transform.tir.find_block "C"
%i, %j = transform.tir.tile %c [i by 4, j by 8]
transform.tir.tensorize %c as @product using @any_product
// CHECK: error: {{.*}}@any_product must take the arguments of @product

// ----- @square
%c = transform.tir.find_block "C"
%i, %j = transform.tir.tile %c [i by 4, j by 8]
transform.tir.tensorize %c as @missing
// CHECK: error: {{.*}}there is no tir.func @missing
