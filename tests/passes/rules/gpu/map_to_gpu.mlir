// RUN: tir-opt %s --split-input-file --tir-set-target=target=opencl --tir-map-to-gpu | FileCheck %s
// RUN: tir-opt %s --split-input-file --tir-set-target='target=cpu -mcpu=haswell' --tir-map-to-gpu | FileCheck %s --check-prefix=CPU
// CPU-NOT: tir.bind

// Each thread runs the serial loop of one row.
// CHECK-LABEL: tir.func @scan
// CHECK: "block.x"
// CHECK: "thread.x"
// CHECK: tir.for j < 7
// CHECK-NEXT: tir.block "next"
// EXAMPLE tir-map-to-gpu: --tir-set-target=target=opencl --tir-map-to-gpu
tir.func @scan(%x: buffer<[n], f32>, out %y: buffer<[n, 8], f32>) {
  tir.for parallel i < n {
    tir.block "first" into %y[i, 0] : buffer<[n, 8], f32> {
      %0 = tir.load %x[i] : buffer<[n], f32>
      tir.yield %0 : f32
    }
    tir.for j < 7 {
      tir.block "next" into %y[i, j + 1] : buffer<[n, 8], f32> {
        %0 = tir.load %y[i, j] : buffer<[n, 8], f32>
        %1 = arith.addf %0, %0 : f32
        tir.yield %1 : f32
      }
    }
  }
}

// -----

// A loop around a large block stays on the host.
// CHECK-LABEL: tir.func @steps
// CHECK-NEXT: tir.for step < 3 {
// CHECK: "block.x"
// CHECK-NEXT: tir.block "y" {{.*}}tir.threads
tir.func @steps(%x: buffer<[3], f32>, out %y: buffer<[1000000], f32>) {
  tir.for step < 3 {
    tir.block "y" spatial(i < 1000000) into %y[i] : buffer<[1000000], f32> {
      %0 = tir.load %x[step] : buffer<[3], f32>
      %1 = arith.addf %0, %0 : f32
      tir.yield %1 : f32
    }
  }
}
