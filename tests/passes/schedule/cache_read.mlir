// Makes a block read a local copy.
// RUN: %python %S/run_steps.py %s | FileCheck %s

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.cache_read %c of "b" at %j
transform.tir.cache_read %c load 0
// CHECK: tir.for j_1
// CHECK-NEXT: tir.alloc origin [0, j_1 * 8] : buffer<[12, 8], f32>
// CHECK-NEXT: tir.block "C.read"
// CHECK-NEXT: tir.load %b[k, j]
// CHECK: tir.for k_1
// CHECK-NEXT: tir.alloc origin [i_1 * 4, k_1] : buffer<[4, 1], f32>

// ----- @matmul
%c = transform.tir.find_block "C"
transform.tir.cache_read %c load 2
// CHECK: error: {{.*}}block "C" has 2 loads, counted from 0

// ----- @matmul
%c = transform.tir.find_block "C"
transform.tir.cache_read %c of "w"
// CHECK: error: {{.*}}block "C" reads no argument "w"; it reads "a", "b"

// ----- @chain
%b = transform.tir.find_block "B"
%c = transform.tir.find_block "C"
%i = transform.tir.tile %b [i by 4]
transform.tir.cache_read %c load 0 at %i
// CHECK: error: {{.*}}loop i_1 does not hold block "C"

// ----- @scan
%next = transform.tir.find_block "next"
transform.tir.cache_read %next load 0
// CHECK: error: {{.*}}also writes or makes 'c'

// ----- @unsafe
%c = transform.tir.find_block "C"
transform.tir.cache_read %c load 0
// CHECK: error: {{.*}}may be out of bounds
