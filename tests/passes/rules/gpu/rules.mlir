// RUN: tir-opt %s --split-input-file --tir-pipeline=target=cuda | FileCheck %s
// RUN: tir-opt %s --split-input-file --tir-pipeline='target=opencl -device=mali' | FileCheck %s --check-prefix=MALI
// RUN: tir-opt %s --split-input-file --tir-pipeline='target=cuda -tf32=true' | FileCheck %s --check-prefix=TF32
// RUN: tir-opt %s --split-input-file --tir-pipeline='target=cuda -arch=sm_90a' | FileCheck %s --check-prefix=HOPPER
// RUN: tir-opt %s --split-input-file --tir-pipeline='target=cuda -shuffles=false -async-copies=false -tensor-cores=false' \
// RUN:   | not grep tir.instruction

// Three stages of each operand, and the ReLU in the same launch.
// CHECK-LABEL: tir.func private @{{.*}}matmul
// CHECK: "block.x"
// CHECK-NEXT: tir.alloc {{.*}} in registers
// CHECK: tir.stages = 3
// CHECK-NEXT: tir.alloc {{.*}} in shared
// CHECK-COUNT-2: "async_copy"
// CHECK-NOT: "block.x"
// CHECK-NOT: tir.instruction
// CHECK: arith.maximumf
// MALI-LABEL: tir.func private @{{.*}}matmul
// MALI-NOT: in shared
// MALI: tir.func @dense
// TF32: "matrix"
// TF32: tir.func @dense
// HOPPER-NOT: "wgmma"
// HOPPER: tir.func @dense
relax.func @dense(%x: tensor<[1024, 256], f32>, %w: tensor<[256, 1024], f32>) -> tensor<[1024, 1024], f32> {
  %h = relax.matmul %x, %w : tensor<[1024, 256], f32>, tensor<[256, 1024], f32>
  %y = relax.relu %h : tensor<[1024, 1024], f32>
  relax.return %y : tensor<[1024, 1024], f32>
}

// -----

// Tensor cores read swizzled tiles.
// CHECK-LABEL: tir.func private @matmul
// CHECK: tir.stages = 3
// CHECK-COUNT-2: tir.swizzle
// CHECK: tir.instruction = "matrix"
// HOPPER: tir.instruction = "wgmma"
relax.func @halves(%x: tensor<[2048, 512], f16>, %w: tensor<[512, 2048], f16>) -> tensor<[2048, 2048], f16> {
  %y = relax.matmul %x, %w : tensor<[2048, 512], f16>, tensor<[512, 2048], f16>
  relax.return %y : tensor<[2048, 2048], f16>
}

// -----

// One launch holds the maximum, the sum and the quotient.
// CHECK-LABEL: tir.func private @softmax
// CHECK: "block.x"
// CHECK-NOT: "block.x"
// CHECK: "shuffle"
// CHECK-NOT: "block.x"
// CHECK: tir.func @rows
relax.func @rows(%x: tensor<[n, 1000], f32>) -> tensor<[n, 1000], f32> {
  %y = relax.softmax %x axis 1 : tensor<[n, 1000], f32>
  relax.return %y : tensor<[n, 1000], f32>
}

// -----

// A column of padding keeps the threads of a warp in different banks.
// CHECK-LABEL: tir.func private @transpose
// CHECK: tir.alloc {{.*}} in shared {{.*}} : buffer<[32, 33], f32>
// MALI-LABEL: tir.func private @transpose
// MALI-NOT: in shared
relax.func @flip(%x: tensor<[m, n], f32>) -> tensor<[n, m], f32> {
  %y = relax.transpose %x axes [1, 0] : tensor<[m, n], f32>
  relax.return %y : tensor<[n, m], f32>
}

// -----

// Each thread loads 16 bytes.
// CHECK-LABEL: tir.func private @relu
// CHECK: tir.threads = {{\[}}[0, 256, 4]]
relax.func @points(%x: tensor<[n, 1024], f32>) -> tensor<[n, 1024], f32> {
  %y = relax.relu %x : tensor<[n, 1024], f32>
  relax.return %y : tensor<[n, 1024], f32>
}
