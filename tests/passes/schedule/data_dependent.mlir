// An index that comes from data may be anywhere in its range, and steps take it so.
// RUN: %python %S/run_steps.py %s | FileCheck %s

// ----- @gather
%b = transform.tir.find_block "B"
%c = transform.tir.find_block "C"
%i, %j = transform.tir.tile %c [i by 4, j by 8]
transform.tir.compute_at %b, %j
transform.tir.parallel %i
transform.tir.vectorize %c along i by 4
// CHECK: tir.for parallel i_1
// CHECK: tir.alloc origin [0, j_1 * 8] : buffer<[5, 8], f32>
// CHECK: tir.block "B" spatial(row < 5, j_1 * 8 <= j

// ----- @gather
%b = transform.tir.find_block "B"
transform.tir.inline %b
// CHECK: tir.func @gather
// CHECK: tir.let row
// CHECK-NEXT: tir.load %a[row, j]

// ----- @gather
%b = transform.tir.find_block "B"
%c = transform.tir.find_block "C"
%row = transform.tir.tile %b [row by 2]
transform.tir.reverse_compute_at %c, %row
// CHECK: error: {{.*}}the access at [row, j] may reach what another iteration computes

// ----- @scatter
%s = transform.tir.find_loop "s"
transform.tir.parallel %s
// CHECK: error: {{.*}}iterations of loop s might share elements of 'c'

// ----- @scatter
%ids = transform.tir.find_block "ids"
transform.tir.inline %ids
// CHECK: error: {{.*}}is also reached through a view, a call or a let

// ----- @scatter
%c = transform.tir.find_block "C"
%s = transform.tir.find_loop "s"
transform.tir.cache_write %c at %s
// CHECK: tir.block "C.load" spatial(i < 5, j < 20)
// CHECK: tir.let row
// CHECK: tir.block "C.store" spatial(i < 5, j < 20)

// ----- @counted
%c = transform.tir.find_block "C"
transform.tir.cache_read %c of "a"
// CHECK: tir.let rows
// CHECK-NEXT: tir.alloc : buffer<[min(m, rows), 1], f32>
