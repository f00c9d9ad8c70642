// Makes a block write a local buffer.
// RUN: %python %S/run_steps.py %s | FileCheck %s

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.cache_write %c at %j
// CHECK: tir.for j_1
// CHECK-NEXT: tir.alloc origin [i_1 * 4, j_1 * 8] : buffer<[4, 8], f32>
// CHECK-NEXT: tir.block "C.load"
// CHECK: tir.for k_1
// CHECK: tir.block "C.store" {{.*}} into %c[i, j]

// ----- @chain
%b = transform.tir.find_block "B"
%c = transform.tir.find_block "C"
%i = transform.tir.tile %b [i by 4]
transform.tir.cache_write %c at %i
// CHECK: error: {{.*}}loop i_1 does not hold block "C"

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.cache_write %c at %j
transform.tir.cache_write %c at %i
// CHECK: error: {{.*}}is local to loop i_1 already

// ----- @unsafe
%b = transform.tir.find_block "B"
%i = transform.tir.tile %b [i by 4]
transform.tir.cache_write %b at %i
// CHECK: error: {{.*}}may be out of bounds

// ----- @unsafe: `(j * j) mod 16` is `(j * j) mod 13`
// Without a loop, the buffer's other users do not matter.
%b = transform.tir.find_block "B"
transform.tir.cache_write %b
// CHECK-NOT: tir.block "B.load"
// CHECK: tir.block "B.store"
