// Writes a border around a result in place of a padded copy.
// RUN: %python %S/run_steps.py %s | FileCheck %s

// ----- @window
%p = transform.tir.find_block "P"
transform.tir.pad_in_place %p
// CHECK: tir.alloc origin [-1, 0] : buffer<[m + 2, 21], f32>
// CHECK-NOT: tir.alloc
// CHECK-COUNT-3: tir.block "P.border
// CHECK-NEXT: tir.index i + j + 1
// CHECK: tir.block "C"
// CHECK-NEXT: tir.load %B[i - 1, j]
// CHECK-NEXT: tir.load %B[i + 1, j + 1]

// Each band has its own border, which is empty where the band lies inside.
// ----- @window
%b = transform.tir.find_block "B"
%p = transform.tir.find_block "P"
%c = transform.tir.find_block "C"
%i = transform.tir.tile %c [i by 4]
transform.tir.compute_at %p, %i
transform.tir.compute_at %b, %i
transform.tir.pad_in_place %p
// CHECK: tir.alloc origin [i_1 * 4 - 1, 0] : buffer<[6, 21], f32>
// CHECK: tir.block "P.border{{.*}}i_1 * 4 - 1 <= i < 0

// ----- @window
%b = transform.tir.find_block "B"
transform.tir.pad_in_place %b
// CHECK: error: {{.*}}does not choose between a border and a buffer's element at a constant distance

// ----- @window
%p = transform.tir.find_block "P"
%c = transform.tir.find_block "C"
%i = transform.tir.tile %c [i by 4]
transform.tir.compute_at %p, %i
transform.tir.pad_in_place %p
// CHECK: error: {{.*}}both buffers must be allocated beside block "P"
