// Shares a block's points among the threads of a group.
// RUN: %simulated %python %S/run_steps.py %s 'cuda -arch=sm_90a' | FileCheck %s

// ----- @matmul
// Counts need not be powers of two, nor divide the extents.
%c = transform.tir.find_block "C"
%i = transform.tir.tile %c [i by 8]
transform.tir.distribute %c [j 3 by 2, * 2, k 5 by 1, i 2 by 1]
transform.tir.bind %i to "block.x"
// CHECK: tir.block "C" {{.*}}{tir.threads = {{\[}}[1, 3, 2], [-1, 2, 1], [2, 5, 1], [0, 2, 1]]}

// ----- @matmul
// A block that stands in no launch is bound by the rules.
%c = transform.tir.find_block "C"
%n = transform.tir.knob "n" = 4 of [2, 4]
transform.tir.distribute %c [j %n by %n]
// CHECK: tir.block "C" {{.*}}{tir.threads = {{\[}}[1, 4, 4]]}

// ----- @halves
// The digits of a warp's lanes come first.
%c = transform.tir.find_block "C"
%init = transform.tir.find_block "C.init"
%i, %k = transform.tir.tile %c [i by 32, k by 16]
transform.tir.compute_at %init, %i
%store = transform.tir.cache_write %c at %i
%b = transform.tir.cache_factor %c, 1
transform.tir.bind %i to "block.x"
transform.tir.distribute %c [j 3 by 8, i 2 by 16] using "mma"
// CHECK: tir.block "C" {{.*}}{tir.instruction = "matrix", tir.threads = {{\[}}[1, 4, 2], [0, 8, 1], [1, 3, 8], [0, 2, 16]]}

// ----- @halves
%c = transform.tir.find_block "C"
%init = transform.tir.find_block "C.init"
%i, %k = transform.tir.tile %c [i by 64, k by 16]
transform.tir.compute_at %init, %i
%store = transform.tir.cache_write %c at %i
%b = transform.tir.cache_factor %c, 1
transform.tir.bind %i to "block.x"
transform.tir.distribute %c [] using "wgmma"
// CHECK: tir.block "C" {{.*}}{tir.instruction = "wgmma", tir.threads = {{\[}}[1, 4, 2], [0, 8, 1], [0, 4, 16]]}

// ----- @halves
// A second distribution replaces the first.
%c = transform.tir.find_block "C"
%init = transform.tir.find_block "C.init"
%i, %k = transform.tir.tile %c [i by 32, k by 16]
transform.tir.compute_at %init, %i
%store = transform.tir.cache_write %c at %i
%b = transform.tir.cache_factor %c, 1
transform.tir.bind %i to "block.x"
transform.tir.distribute %c [] using "mma"
transform.tir.distribute %c [j 8 by 1]
// CHECK: tir.block "C" {{.*}}{tir.threads = {{\[}}[1, 8, 1]]}

// ----- @matmul
%c = transform.tir.find_block "C"
transform.tir.distribute %c [z 4 by 1]
// CHECK: error: {{.*}}block "C" has no axis 'z'

// ----- @matmul
%c = transform.tir.find_block "C"
transform.tir.distribute %c [j 0 by 1]
// CHECK: error: {{.*}}the counts must multiply to between 1 and 1024 threads

// ----- @matmul
%c = transform.tir.find_block "C"
transform.tir.distribute %c [j 32 by 1, * 33]
// CHECK: error: {{.*}}the counts must multiply to between 1 and 1024 threads

// ----- @matmul
%c = transform.tir.find_block "C"
transform.tir.distribute %c [j 2 by 0]
// CHECK: error: {{.*}}a count times its stride is from 1 to 1048576

// ----- @matmul
%c = transform.tir.find_block "C"
transform.tir.distribute %c [j 4 by 1, j 2 by 6]
// CHECK: error: {{.*}}along 'j' the stride 6 must be a multiple of 4

// ----- @matmul
%c = transform.tir.find_block "C"
%j = transform.tir.tile %c [j by 1]
transform.tir.bind %j to "thread.x"
transform.tir.distribute %c [i 4 by 1]
// CHECK: error: {{.*}}block "C" stands in a loop over threads already

// ----- @halves
%c = transform.tir.find_block "C"
transform.tir.distribute %c [] using "fma"
// CHECK: error: {{.*}}an instruction is "mma" or "wgmma", not "fma"

// ----- @windows
%c = transform.tir.find_block "C"
transform.tir.distribute %c [] using "mma"
// CHECK: error: {{.*}}block "C" needs two spatial axes with several values

// ----- @chain
%c = transform.tir.find_block "C"
transform.tir.distribute %c [] using "mma"
// CHECK: error: {{.*}}tensor cores cannot run block "C": it is no sum of products in f32

// ----- @products
%c = transform.tir.find_block "gathered"
transform.tir.distribute %c [] using "mma"
// CHECK: error: {{.*}}it has a check at run time; cache its factors first

// ----- @halves
%c = transform.tir.find_block "C"
transform.tir.distribute %c [k 2 by 1] using "mma"
// CHECK: error: {{.*}}warps may share the rows in strides that are multiples of 16

// ----- @halves
%c = transform.tir.find_block "C"
transform.tir.distribute %c [i 2 by 8] using "mma"
// CHECK: error: {{.*}}warps may share the rows in strides that are multiples of 16

// ----- @halves
%c = transform.tir.find_block "C"
transform.tir.distribute %c [j 2 by 8] using "wgmma"
// CHECK: error: {{.*}}warp groups may share only the rows

// ----- @halves
%c = transform.tir.find_block "C"
transform.tir.distribute %c [] using "mma"
// CHECK: error: {{.*}}the axis 'i' must be tiled

// ----- @products
%c = transform.tir.find_block "twice"
transform.tir.distribute %c [] using "mma"
// CHECK: error: {{.*}}the axis 'r' must be tiled by 1

// ----- @products
%c = transform.tir.find_block "both"
transform.tir.distribute %c [] using "mma"
// CHECK: error: {{.*}}a factor varies along both the rows and the columns

// ----- @products
%c = transform.tir.find_block "mixed"
transform.tir.distribute %c [] using "mma"
// CHECK: error: {{.*}}its factors have different types

// ----- @square
%c = transform.tir.find_block "C"
transform.tir.distribute %c [] using "wgmma"
// CHECK: error: {{.*}}its factors are not both f16 or both bf16

// ----- @halves
%c = transform.tir.find_block "C"
%i = transform.tir.tile %c [i by 512]
transform.tir.distribute %c [] using "mma"
// CHECK: error: {{.*}}a thread may hold at most 256 sums

// ----- @square
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.distribute %c [j 8 by 1]
transform.tir.vectorize %c along j by 8
// CHECK: tir.block "C"

// ----- @square
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 1]
transform.tir.vectorize %c along j by 8
transform.tir.distribute %c [j 8 by 1]
transform.tir.bind %i to "block.x"
// CHECK: tir.block "C"
