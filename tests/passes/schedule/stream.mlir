// Lets stores pass by the caches.
// RUN: %python %S/run_steps.py %s | FileCheck %s

// ----- @chain
%c = transform.tir.find_block "C"
%i = transform.tir.tile %c [i by 1]
transform.tir.stream %c
transform.tir.vectorize %c along j by 16
// CHECK: tir.block "C" {{.*}} streaming into %c[i, j]

// ----- @matmul
%c = transform.tir.find_block "C"
transform.tir.stream %c
// CHECK: error: {{.*}}block "C" accumulates, and so reads what it stores
