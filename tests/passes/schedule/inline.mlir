// Substitutes a block into its readers.
// RUN: %python %S/run_steps.py %s | FileCheck %s

// ----- @mirror
%b = transform.tir.find_block "B"
transform.tir.inline %b
// CHECK: tir.func @mirror
// CHECK-NEXT: tir.block "C"
// CHECK-NEXT: tir.load %a[{{.*}}m{{.*}}, j]
// CHECK-NEXT: arith.addf
// CHECK-NEXT: arith.mulf

// ----- @dense
%c = transform.tir.find_block "C"
transform.tir.inline %c
// CHECK: error: {{.*}}block "C" accumulates

// ----- @dense
%init = transform.tir.find_block "C.init"
transform.tir.inline %init
// CHECK: error: {{.*}}block "C" also writes

// ----- @chain
%c = transform.tir.find_block "C"
transform.tir.inline %c
// CHECK: error: {{.*}}does not write just one tir.alloc

// ----- @chain
%b = transform.tir.find_block "B"
%c = transform.tir.find_block "C"
%i = transform.tir.tile %b [i by 4]
transform.tir.inline %b
// CHECK: error: {{.*}}this load does not follow block "B" in the same loop

// ----- @unsafe
%b = transform.tir.find_block "B"
transform.tir.inline %b
// CHECK: error: {{.*}}may be out of bounds
