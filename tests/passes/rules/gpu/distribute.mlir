// RUN: tir-opt %s --split-input-file --tir-set-target=target=cuda --tir-distribute | FileCheck %s --check-prefixes=CHECK,CUDA
// RUN: tir-opt %s --split-input-file --tir-set-target=target=opencl --tir-distribute | FileCheck %s --implicit-check-not=tir.instruction
// RUN: tir-opt %s --split-input-file --tir-set-target='target=cpu -mcpu=haswell' --tir-distribute | not grep zero_fill

// The fill and the last block take the reduction's threads, so the sums stay in registers. The copy
// gets threads that read 16 bytes each.
// CHECK-LABEL: tir.func @sums
// CHECK: tir.block "copy"
// CUDA-SAME: tir.instruction = "async_copy"
// CHECK-SAME: tir.threads = {{\[}}[1, 16, 4], [0, 2, 1]]
// CHECK: tir.block "sum.init" {{.*}}tir.threads = {{\[}}[-1, 8, 1], [0, 4, 1]]
// CHECK: tir.block "sum"
// CUDA-SAME: tir.instruction = "shuffle"
// CHECK: tir.block "y" {{.*}}tir.threads = {{\[}}[-1, 8, 1], [0, 4, 1]]
// EXAMPLE tir-distribute: --tir-set-target=target=cuda --tir-distribute
tir.func @sums(%x: buffer<[4, 64], f32>, out %y: buffer<[4], f32>) {
  tir.for parallel g < 1 attributes {tir.bind = "block.x"} {
    %tile = tir.alloc {tir.scope = "shared"} : buffer<[4, 64], f32>
    %sum = tir.alloc : buffer<[4], f32>
    tir.block "copy" spatial(i < 4, k < 64) into %tile[i, k] : buffer<[4, 64], f32> {
      %0 = tir.load %x[i, k] : buffer<[4, 64], f32>
      tir.yield %0 : f32
    }
    tir.block "sum.init" spatial(i < 4) into %sum[i] : buffer<[4], f32> {
      %0 = arith.constant 0.0 : f32
      tir.yield %0 : f32
    }
    tir.block "sum" spatial(i < 4) reduce(k < 64) add into %sum[i] : buffer<[4], f32>
        attributes {tir.threads = [[1, 8, 1], [0, 4, 1]]} {
      %0 = tir.load %tile[i, k] : buffer<[4, 64], f32>
      tir.yield %0 : f32
    }
    tir.block "y" spatial(i < 4) into %y[i] : buffer<[4], f32> {
      %0 = tir.load %sum[i] : buffer<[4], f32>
      tir.yield %0 : f32
    }
  }
}

// -----

// A product's cache grows to a whole number of its threads' spans.
// CHECK-LABEL: tir.func @ragged
// CHECK: tir.block "copy" {{.*}} : buffer<[5, 16], f32> {{.*}}tir.zero_fill = [5, 16]
tir.func @ragged(%a: buffer<[3, 5], f32>, %b: buffer<[5, 13], f32>, out %c: buffer<[3, 13], f32>) {
  tir.for parallel g < 1 attributes {tir.bind = "block.x"} {
    %tile = tir.alloc : buffer<[5, 13], f32>
    tir.block "copy" spatial(k < 5, j < 13) into %tile[k, j] : buffer<[5, 13], f32> {
      %0 = tir.load %b[k, j] : buffer<[5, 13], f32>
      tir.yield %0 : f32
    }
    tir.block "c" spatial(i < 3, j < 13) reduce(k < 5) add into %c[i, j] : buffer<[3, 13], f32>
        attributes {tir.threads = [[1, 4, 2], [0, 3, 1]]} {
      %0 = tir.load %a[i, k] : buffer<[3, 5], f32>
      %1 = tir.load %tile[k, j] : buffer<[5, 13], f32>
      %2 = arith.mulf %0, %1 : f32
      tir.yield %2 : f32
    }
  }
}

// -----

// A buffer that is too large for shared memory moves out, with a part for each group.
// CHECK-LABEL: tir.func @large
// CHECK-NEXT: tir.alloc : buffer<[n, 65536], f32>
tir.func @large(%x: buffer<[n, 65536], f32>, out %y: buffer<[n, 65536], f32>) {
  tir.for parallel g < n attributes {tir.bind = "block.x"} {
    %row = tir.alloc : buffer<[65536], f32>
    tir.block "row" spatial(i < 65536) into %row[i] : buffer<[65536], f32> {
      %0 = tir.load %x[g, i] : buffer<[n, 65536], f32>
      tir.yield %0 : f32
    }
    tir.block "y" spatial(i < 65536) into %y[g, i] : buffer<[n, 65536], f32>
        attributes {tir.threads = [[0, 64, 1]]} {
      %0 = tir.load %row[65535 - i] : buffer<[65536], f32>
      tir.yield %0 : f32
    }
  }
}

// -----

// A launch with no distributed block stays as it is.
// CHECK-LABEL: tir.func @plain
// CHECK-NOT: tir.threads
tir.func @plain(%x: buffer<[n, 64], f32>, out %y: buffer<[n, 64], f32>) {
  tir.for parallel g < n attributes {tir.bind = "block.x"} {
    tir.block "y" spatial(i < 64) into %y[g, i] : buffer<[n, 64], f32> {
      %0 = tir.load %x[g, i] : buffer<[n, 64], f32>
      tir.yield %0 : f32
    }
  }
}
