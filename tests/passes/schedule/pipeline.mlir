// Lets a loop's copies run ahead of it.
// RUN: %simulated %python %S/run_steps.py %s cuda 'cuda -async-copies=false' | FileCheck %s

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %k = transform.tir.tile %c [i by 4, k by 2]
%b = transform.tir.cache_read %c of "b" at %k
transform.tir.pipeline %k by 3
transform.tir.distribute %c [j 10 by 2, i 4 by 1]
transform.tir.bind %i to "block.x"
// CHECK: tir.for k_1 < 6 attributes {tir.stages = 3 : i64}

// ----- @matmul
// There may be more stages than iterations.
%c = transform.tir.find_block "C"
%i, %k = transform.tir.tile %c [i by 4, k by 8]
%b = transform.tir.cache_read %c of "b" at %k
transform.tir.pipeline %k by 8
transform.tir.distribute %c [j 10 by 2, i 4 by 1]
transform.tir.bind %i to "block.x"
// CHECK: tir.for k_1 < 2 attributes {tir.stages = 8 : i64}

// ----- @matmul
// Later steps may take the mark's meaning away, but do not change the result.
%c = transform.tir.find_block "C"
%i, %k = transform.tir.tile %c [i by 4, k by 2]
%b = transform.tir.cache_read %c of "b" at %k
transform.tir.pipeline %k by 3
%in = transform.tir.split %k by 4
transform.tir.distribute %c [j 10 by 2, i 4 by 1]
transform.tir.bind %i to "block.x"
// CHECK: tir.for k_1_in

// ----- @matmul
%c = transform.tir.find_block "C"
%k = transform.tir.tile %c [k by 2]
transform.tir.pipeline %k by 1
// CHECK: error: {{.*}}a pipeline has from 2 to 8 stages, not 1

// ----- @matmul
%c = transform.tir.find_block "C"
%k = transform.tir.tile %c [k by 2]
transform.tir.pipeline %k by 9
// CHECK: error: {{.*}}a pipeline has from 2 to 8 stages, not 9

// ----- @matmul
%c = transform.tir.find_block "C"
%i = transform.tir.tile %c [i by 2]
transform.tir.parallel %i
transform.tir.pipeline %i by 2
// CHECK: error: {{.*}}loop i_1 is parallel already

// ----- @matmul
%c = transform.tir.find_block "C"
%k = transform.tir.tile %c [k by 2]
transform.tir.pipeline %k by 2
// CHECK: error: {{.*}}no block in the body of loop k_1 fills a buffer of its own; add a cache there first
