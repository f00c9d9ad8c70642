// What the CPU's rules make of convolutions over images of any size.
// RUN: tir-opt %s --split-input-file --tir-set-target='target=cpu -mcpu=skylake-avx512' --relax-winograd --relax-fold-constants \
// RUN:   --relax-fuse-ops --tir-inline-blocks --relax-block-layouts --relax-pack-weights --relax-fold-constants \
// RUN:   --relax-bufferize --tir-merge-rows --tir-apply-rules | FileCheck %s

// The next panel is asked for within one group of rows, since there may be no second group.
// CHECK-LABEL: tir.func private @conv_1(
// CHECK: prefetch [
// CHECK-NOT: mod 16
// CHECK-SAME: ] : buffer
relax.func @large_panels(%image: tensor<[1, 3, h, w], f32>) -> tensor<[1, 128, h, w], f32> {
  %first = relax.constant tensor<[512, 3, 1, 1], f32> = dense<1.0>
  %x = relax.conv %image, %first strides [1, 1] pads [0, 0, 0, 0] dilations [1, 1] groups 1 : tensor<[1, 3, h, w], f32>, tensor<[512, 3, 1, 1], f32>
  %k = relax.constant tensor<[128, 512, 5, 5], f32> = dense<1.0>
  %0 = relax.conv %x, %k strides [1, 1] pads [2, 2, 2, 2] dilations [1, 1] groups 1 : tensor<[1, 512, h, w], f32>, tensor<[128, 512, 5, 5], f32>
  relax.return %0 : tensor<[1, 128, h, w], f32>
}

// -----

// Winograd's product takes the tiles of all lines as its rows. The guard's flags clamp their indices
// in each lane, so they take one vector at a time.
// CHECK-LABEL: tir.func private @winograd(
// CHECK: tir.block "conv.input" spatial({{.*}} <= row < {{.*}} vector(ci, 16)
// CHECK: tir.block "conv.init" spatial({{.*}} <= row < {{.*}} vector(co, 16)
// CHECK: tir.block "conv.uneven" spatial({{.*}} * 8 + 8{{.*}} vector(tw, 8)
// CHECK: tir.block "conv.output" {{.*}} vector(co, 16)
relax.func @winograd_rows(%x: tensor<[1, 128, h, w], f32>) -> tensor<[1, 128, h, w], f32> {
  %k = relax.constant tensor<[128, 128, 3, 3], f32> = dense<1.0>
  %0 = relax.conv %x, %k strides [1, 1] pads [1, 1, 1, 1] dilations [1, 1] groups 1 : tensor<[1, 128, h, w], f32>, tensor<[128, 128, 3, 3], f32>
  relax.return %0 : tensor<[1, 128, h, w], f32>
}
