// Adds unused elements to an allocation.
// RUN: %python %S/run_steps.py %s | FileCheck %s

// ----- @chain
%b = transform.tir.find_block "B"
transform.tir.pad %b by [0, 4]
// CHECK: tir.alloc : buffer<[m, 24], f32>

// ----- @chain
%b = transform.tir.find_block "B"
transform.tir.pad %b by [4]
// CHECK: error: {{.*}}give an amount from 0 to 1048576 for each dimension

// ----- @chain
%b = transform.tir.find_block "B"
transform.tir.pad %b by [0, -1]
// CHECK: error: {{.*}}give an amount from 0 to 1048576 for each dimension

// ----- @chain
%c = transform.tir.find_block "C"
transform.tir.pad %c by [0, 4]
// CHECK: error: {{.*}}cache_write it first

// ----- @unsafe
%b = transform.tir.find_block "B"
transform.tir.pad %b by [1, 0]
// CHECK: error: {{.*}}may be out of bounds
