// RUN: tir-opt %s --split-input-file --tir-set-target='target=cpu -mcpu=haswell' --relax-fuse-ops --tir-inline-blocks \
// RUN:   --relax-block-layouts --relax-pack-weights --relax-bufferize --tir-merge-rows --tir-check-accesses \
// RUN:   | FileCheck %s --implicit-check-not=checked

// The epilogue follows the product, and the caller passes views.
// CHECK-LABEL: tir.func private @matmul_relu(
// CHECK: tir.block "matmul" spatial(row < batch * time, {{.*}}[row, j]
// CHECK: tir.block "relu" spatial(row < batch * time,
// CHECK: tir.func @steps
// CHECK: tir.view %x : buffer<[time, batch, 32], f32> to buffer<[batch * time, 32], f32>
// CHECK: tir.view %output : buffer<[time, batch, 48], f32> to buffer<[batch * time, 48], f32>
// EXAMPLE tir-merge-rows: --tir-set-target='target=cpu -mcpu=haswell' --relax-fuse-ops --tir-inline-blocks --relax-bufferize --tir-merge-rows
relax.func @steps(%x: tensor<[time, batch, 32], f32>, %w: tensor<[32, 48], f32>) -> tensor<[time, batch, 48], f32> {
  %0 = relax.matmul %x, %w : tensor<[time, batch, 32], f32>, tensor<[32, 48], f32>
  %1 = relax.relu %0 : tensor<[time, batch, 48], f32>
  relax.return %1 : tensor<[time, batch, 48], f32>
}
// END EXAMPLE

// -----

// A window's positions are no run of its padded image, so each is divided into line and column.
// CHECK-LABEL: tir.func private @conv(
// CHECK: tir.block "conv" spatial({{.*}}row < h * w)
// CHECK-NEXT: tir.load {{.*}}row floordiv w{{.*}}row mod w
relax.func @window(%x: tensor<[1, 32, h, w], f32>) -> tensor<[1, 32, h, w], f32> {
  %k = relax.constant tensor<[32, 32, 3, 3], f32> = dense<1.0>
  %0 = relax.conv %x, %k strides [1, 1] pads [1, 1, 1, 1] dilations [1, 1] groups 1 : tensor<[1, 32, h, w], f32>, tensor<[32, 32, 3, 3], f32>
  relax.return %0 : tensor<[1, 32, h, w], f32>
}

// -----

// The rules fit a tile to a fixed number of rows.
// CHECK-LABEL: tir.func @fixed
// CHECK-NOT: tir.view
relax.func @fixed(%x: tensor<[time, 7, 32], f32>, %w: tensor<[32, 48], f32>) -> tensor<[time, 7, 48], f32> {
  %0 = relax.matmul %x, %w : tensor<[time, 7, 32], f32>, tensor<[32, 48], f32>
  relax.return %0 : tensor<[time, 7, 48], f32>
}
