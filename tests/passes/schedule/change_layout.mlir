// Gives an allocation a layout.
// RUN: %python %S/run_steps.py %s | FileCheck %s

// ----- @chain
%b = transform.tir.find_block "B"
%n = transform.tir.knob "n" = 8 of [4, 8]
transform.tir.change_layout %b to [d1 floordiv %n, d0, d1 mod %n]
// CHECK: tir.alloc : buffer<[m, 20], f32, [d1 floordiv 8, d0, d1 mod 8]>

// ----- @chain
%b = transform.tir.find_block "B"
transform.tir.change_layout %b to [d0]
// CHECK: error: {{.*}}the layout [d0] does not suit

// ----- @chain
%b = transform.tir.find_block "B"
transform.tir.change_layout %b to [d0, d1 mod 4]
// CHECK: error: {{.*}}a layout names each dimension

// ----- @chain
%c = transform.tir.find_block "C"
transform.tir.change_layout %c to [d1, d0]
// CHECK: error: {{.*}}cache_write it first
