// RUN: tir-opt %s --tir-set-target='target=cpu -mcpu=haswell' --relax-fuse-ops --tir-inline-blocks --relax-block-layouts | FileCheck %s

// The first convolution starts the layout, its 20 channels rounded up, and pooling passes it on. The
// graph's argument and result stay plain, and no kernel is added to convert them.
// CHECK: tir.func private @max_pool(%x: buffer<[n, 20, 6, 6], f32, [d0, d1 floordiv 8, d2, d3, d1 mod 8]>, out %y: buffer<[n, 20, 3, 3], f32, [d0, d1 floordiv 8, d2, d3, d1 mod 8]>)
// CHECK-LABEL: relax.func @main
// CHECK: relax.call_tir @conv_relu({{.*}} : tensor<[n, 3, 8, 8], f32>, {{.*}} -> tensor<[n, 3, 6, 6, 8], f32>
// CHECK-NEXT: relax.call_tir @max_pool({{.*}} -> tensor<[n, 3, 3, 3, 8], f32>
// CHECK-NEXT: relax.call_tir @conv{{.*}} -> tensor<[n, 16, 3, 3], f32>
// CHECK-NEXT: relax.return
// EXAMPLE relax-block-layouts: --tir-set-target='target=cpu -mcpu=haswell' --relax-fuse-ops --tir-inline-blocks --relax-block-layouts
relax.func @main(%x: tensor<[n, 3, 8, 8], f32>) -> tensor<[n, 16, 3, 3], f32> {
  %w1 = relax.constant tensor<[20, 3, 3, 3], f32> = dense<1.0>
  %w2 = relax.constant tensor<[16, 20, 1, 1], f32> = dense<2.0>
  %0 = relax.conv %x, %w1 strides [1, 1] pads [0, 0, 0, 0] dilations [1, 1] groups 1 : tensor<[n, 3, 8, 8], f32>, tensor<[20, 3, 3, 3], f32>
  %1 = relax.relu %0 : tensor<[n, 20, 6, 6], f32>
  %2 = relax.max_pool %1 window [2, 2] strides [2, 2] pads [0, 0, 0, 0] dilations [1, 1] : tensor<[n, 20, 6, 6], f32>
  %3 = relax.conv %2, %w2 strides [1, 1] pads [0, 0, 0, 0] dilations [1, 1] groups 1 : tensor<[n, 20, 3, 3], f32>, tensor<[16, 20, 1, 1], f32>
  relax.return %3 : tensor<[n, 16, 3, 3], f32>
}
// END EXAMPLE

// A reshape of dynamic sizes views its operand, so it gets a plain copy of the blocked result.
// CHECK-LABEL: relax.func @viewed
// CHECK: %[[BLOCKED:.*]] = relax.call_tir @conv{{.*}} -> tensor<[1, 2, h, w, 8], f32>
// CHECK-NEXT: %[[PLAIN:.*]] = relax.call_tir @unpack(%[[BLOCKED]]) {{.*}} -> tensor<[1, 16, h, w], f32>
// CHECK-NEXT: relax.call_tir @reshape{{.*}}(%[[PLAIN]])
relax.func @viewed(%x: tensor<[1, 3, h, w], f32>) -> tensor<[1, 2, h * w * 8], f32> {
  %k = relax.constant tensor<[16, 3, 1, 1], f32> = dense<2.0>
  %0 = relax.conv %x, %k strides [1, 1] pads [0, 0, 0, 0] dilations [1, 1] groups 1 : tensor<[1, 3, h, w], f32>, tensor<[16, 3, 1, 1], f32>
  %1 = relax.reshape %0 to [1, 2, h * w * 8] : tensor<[1, 16, h, w], f32>
  relax.return %1 : tensor<[1, 2, h * w * 8], f32>
}
