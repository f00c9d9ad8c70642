// Splits a reduction into partial results of neighbouring terms.
// RUN: %python %S/run_steps.py %s | FileCheck %s

// ----- @matmul
%c = transform.tir.find_block "C"
%partial = transform.tir.split_reduction %c along k by 5
%part = transform.tir.loops_around %partial
transform.tir.parallel %part
// CHECK: tir.alloc : buffer<[3, m, 20], f32>
// CHECK-NEXT: tir.for parallel k_1 < 3
// CHECK-NEXT: tir.block "C.partial.init"
// CHECK: tir.block "C.partial" {{.*}} reduce(k_1 * 5 <= k < min(k_1 * 5 + 5, 12)) add
// CHECK: tir.block "C.init"
// CHECK: tir.block "C" spatial(i < m, j < 20) reduce(k_part < 3) add

// ----- @bytes
%c = transform.tir.find_block "C"
transform.tir.split_reduction %c along k by 2
// CHECK: tir.block "C.partial.init" {{.*}}ui8
// CHECK-NEXT: arith.constant -1 : i8

// ----- @matmul
%c = transform.tir.find_block "C"
transform.tir.split_reduction %c along i by 4
// CHECK: error: {{.*}}has no reducing axis 'i'

// ----- @matmul
%c = transform.tir.find_block "C"
transform.tir.split_reduction %c along k by 0
// CHECK: error: {{.*}}a factor is from 1

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.vectorize %c along j by 8
transform.tir.split_reduction %c along k by 2
// CHECK: error: {{.*}}is vectorised already

// ----- @matmul
%c = transform.tir.find_block "C"
transform.tir.distribute %c [j 4 by 1]
transform.tir.split_reduction %c along k by 2
// CHECK: error: {{.*}}is vectorised or distributed already

// ----- @matmul
%c = transform.tir.find_block "C"
transform.tir.reindex %c [i, j]
transform.tir.split_reduction %c along k by 2
// CHECK: error: {{.*}}does not write one buffer at exactly its spatial axes
