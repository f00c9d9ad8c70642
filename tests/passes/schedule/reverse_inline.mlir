// Computes a consumer in place of its producer.
// RUN: %python %S/run_steps.py %s | FileCheck %s

// ----- @chain
%b = transform.tir.find_block "B"
%c = transform.tir.find_block "C"
%i = transform.tir.tile %b [i by 4]
transform.tir.reverse_inline %c
// CHECK: tir.for i_1
// CHECK-NEXT: tir.block "C" spatial(i_1 * 4 <= i
// CHECK-NEXT: tir.load %a[i, j]

// ----- @chain
%b = transform.tir.find_block "B"
transform.tir.reverse_inline %b
// CHECK: error: {{.*}}must read the result of exactly one block

// ----- @diamond
%u = transform.tir.find_block "U"
transform.tir.reverse_inline %u
// CHECK: error: {{.*}}another block also reads

// ----- @mirror
%b = transform.tir.find_block "B"
%c = transform.tir.find_block "C"
%i = transform.tir.tile %b [i by 4]
transform.tir.reverse_inline %c
// CHECK: error: {{.*}}may reach what another iteration computes
