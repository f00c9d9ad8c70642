// Attaches and removes annotations. Each kind of error can arrive by this route.
// RUN: %python %S/run_steps.py %s | FileCheck %s

// ----- @matmul
%c = transform.tir.find_block "C"
%rows = transform.tir.knob "rows" = 2 of [2, 4]
transform.tir.annotate %c "tir.tile_sizes" = [%rows, 8, 1]
transform.tir.annotate %c "tir.unroll" = 2
transform.tir.remove_annotation %c "tir.unroll"
// CHECK: tir.block "C" {{.*}}{tir.tile_sizes = [2, 8, 1]}

// ----- @matmul
%c = transform.tir.find_block "C"
transform.tir.annotate %c "tir.write_cache_levels" = 2
// CHECK: error: {{.*}}annotation 'tir.write_cache_levels' on block "C" must be a list of integers, but is the integer 2
// CHECK-NEXT: note: the obstacle is here
// CHECK-NEXT: note: write it as a list: [2]

// ----- @matmul
%c = transform.tir.find_block "C"
transform.tir.annotate %c "tir.write_cache_levels" = [1, true]
// CHECK: error: {{.*}}annotation 'tir.write_cache_levels' on block "C" must be a list of integers, but element 1 is the boolean true

// ----- @matmul
%c = transform.tir.find_block "C"
transform.tir.annotate %c "tir.write_cache_levels" = [-1]
// CHECK: error: {{.*}}annotation 'tir.write_cache_levels' on block "C" must be a list of integers from 0 to 3, but element 0 is the integer -1

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.annotate %k "tir.unroll" = 2
// CHECK: error: {{.*}}annotation 'tir.unroll' belongs on tir.block or relax operators, but is on loop "k_1"

// ----- @matmul
%c = transform.tir.find_block "C"
transform.tir.annotate %c "tir.tilesizes" = [2]
// CHECK: error: {{.*}}unknown annotation 'tir.tilesizes' on block "C"
// CHECK: note: did you mean 'tir.tile_sizes'?

// ----- @matmul
%c = transform.tir.find_block "C"
transform.tir.annotate %c "other.depth" = 2
// CHECK: error: {{.*}}unknown annotation 'other.depth' on block "C"

// ----- @matmul
%c = transform.tir.find_block "C"
transform.tir.remove_annotation %c "tir.unroll"
// CHECK: error: {{.*}}block "C" has no annotation 'tir.unroll'
