// Splits a reduction into a partial and a final one.
// RUN: %python %S/run_steps.py %s | FileCheck %s

// ----- @matmul
%c = transform.tir.find_block "C"
transform.tir.factor_reduction %c along k by 5
// CHECK: tir.block "C.partial" spatial(i < m, j < 20, k_part < 5) reduce(k < 3) add
// CHECK: tir.block "C" spatial(i < m, j < 20) reduce(k_part < 5) add

// ----- @matmul
%c = transform.tir.find_block "C"
transform.tir.factor_reduction %c along i by 4
// CHECK: error: {{.*}}has no reducing axis 'i'

// ----- @matmul
%c = transform.tir.find_block "C"
transform.tir.factor_reduction %c along k by 0
// CHECK: error: {{.*}}a factor is from 1

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.vectorize %c along j by 8
transform.tir.factor_reduction %c along k by 2
// CHECK: error: {{.*}}is vectorised already

// ----- @bytes
%c = transform.tir.find_block "C"
transform.tir.factor_reduction %c along k by 2
// CHECK: tir.block "C.partial.init" {{.*}}ui8
// CHECK-NEXT: arith.constant -1 : i8
