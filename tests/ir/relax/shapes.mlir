// Each function declares the type that its operator must infer.
// RUN: tir-opt %s --verify-diagnostics

relax.func @broadcast_static(%a: tensor<[2, 1, 3], f32>, %b: tensor<[4, 1], f32>) -> tensor<[2, 4, 3], f32> {
  %y = relax.add %a, %b : tensor<[2, 1, 3], f32>, tensor<[4, 1], f32>
  relax.return %y : tensor<[2, 4, 3], f32>
}

relax.func @broadcast_one_with_zero(%a: tensor<[1], f32>, %b: tensor<[0], f32>) -> tensor<[0], f32> {
  %y = relax.add %a, %b : tensor<[1], f32>, tensor<[0], f32>
  relax.return %y : tensor<[0], f32>
}

relax.func @broadcast_symbol_with_constant(%a: tensor<[n, 1], f32>, %b: tensor<[5, n], f32>) -> tensor<[5, n], f32> {
  %y = relax.add %a, %b : tensor<[n, 1], f32>, tensor<[5, n], f32>
  relax.return %y : tensor<[5, n], f32>
}

relax.func @broadcast_two_symbols(%a: tensor<[n], f32>, %b: tensor<[m], f32>) -> tensor<[max(m, n) * min(min(m, n), 1)], f32> {
  %y = relax.add %a, %b : tensor<[n], f32>, tensor<[m], f32>
  relax.return %y : tensor<[max(m, n) * min(min(m, n), 1)], f32>
}

relax.func @broadcast_again(%a: tensor<[max(m, n) * min(min(m, n), 1)], f32>, %b: tensor<[n, m], f32>) -> tensor<[n, max(m, n) * min(min(m, n), 1)], f32> {
  %y = relax.add %a, %b : tensor<[max(m, n) * min(min(m, n), 1)], f32>, tensor<[n, m], f32>
  relax.return %y : tensor<[n, max(m, n) * min(min(m, n), 1)], f32>
}

relax.func @matmul_batch(%a: tensor<[b, 1, m, k], f32>, %b: tensor<[3, k, 7], f32>) -> tensor<[b, 3, m, 7], f32> {
  %y = relax.matmul %a, %b : tensor<[b, 1, m, k], f32>, tensor<[3, k, 7], f32>
  relax.return %y : tensor<[b, 3, m, 7], f32>
}

relax.func @matmul_row(%a: tensor<[k], f32>, %b: tensor<[2, k, 7], f32>) -> tensor<[2, 7], f32> {
  %y = relax.matmul %a, %b : tensor<[k], f32>, tensor<[2, k, 7], f32>
  relax.return %y : tensor<[2, 7], f32>
}

relax.func @matmul_column(%a: tensor<[2, m, k], f32>, %b: tensor<[k], f32>) -> tensor<[2, m], f32> {
  %y = relax.matmul %a, %b : tensor<[2, m, k], f32>, tensor<[k], f32>
  relax.return %y : tensor<[2, m], f32>
}

relax.func @matmul_dot(%a: tensor<[k], f32>, %b: tensor<[k], f32>) -> tensor<[], f32> {
  %y = relax.matmul %a, %b : tensor<[k], f32>, tensor<[k], f32>
  relax.return %y : tensor<[], f32>
}

relax.func @conv_stem(%a: tensor<[n, 3, 224, 224], f32>, %b: tensor<[64, 3, 7, 7], f32>) -> tensor<[n, 64, 112, 112], f32> {
  %y = relax.conv %a, %b strides [2, 2] pads [3, 3, 3, 3] dilations [1, 1] groups 1 : tensor<[n, 3, 224, 224], f32>, tensor<[64, 3, 7, 7], f32>
  relax.return %y : tensor<[n, 64, 112, 112], f32>
}

relax.func @conv_dilated(%a: tensor<[1, 4, w], f32>, %b: tensor<[6, 2, 3], f32>) -> tensor<[1, 6, w - 3], f32> {
  %y = relax.conv %a, %b strides [1] pads [0, 1] dilations [2] groups 2 : tensor<[1, 4, w], f32>, tensor<[6, 2, 3], f32>
  relax.return %y : tensor<[1, 6, w - 3], f32>
}

relax.func @pool_rounds_up(%a: tensor<[1, 1, 6], f32>) -> tensor<[1, 1, 3], f32> {
  %y = relax.max_pool %a window [3] strides [2] pads [0, 0] dilations [1] ceil_mode : tensor<[1, 1, 6], f32>
  relax.return %y : tensor<[1, 1, 3], f32>
}

relax.func @pool_starts_in_the_input(%a: tensor<[1, 1, 5], f32>) -> tensor<[1, 1, 3], f32> {
  %y = relax.max_pool %a window [2] strides [2] pads [1, 1] dilations [1] ceil_mode : tensor<[1, 1, 5], f32>
  relax.return %y : tensor<[1, 1, 3], f32>
}

relax.func @sum(%a: tensor<[n, 3, 5], f32>) -> tensor<[3], f32> {
  %y = relax.sum %a axes [-1, 0] : tensor<[n, 3, 5], f32>
  relax.return %y : tensor<[3], f32>
}

relax.func @max_keeps_dims(%a: tensor<[n, 3, 5], f32>) -> tensor<[n, 1, 5], f32> {
  %y = relax.max %a axes [1] keep_dims : tensor<[n, 3, 5], f32>
  relax.return %y : tensor<[n, 1, 5], f32>
}

relax.func @reshape(%a: tensor<[a + 1, b, a], f32>) -> tensor<[(a + 1) * b, a], f32> {
  %y = relax.reshape %a to [a * b + b, a] : tensor<[a + 1, b, a], f32>
  relax.return %y : tensor<[(a + 1) * b, a], f32>
}

relax.func @transpose(%a: tensor<[n, 3, 5], f32>) -> tensor<[5, n, 3], f32> {
  %y = relax.transpose %a axes [2, 0, 1] : tensor<[n, 3, 5], f32>
  relax.return %y : tensor<[5, n, 3], f32>
}

relax.func @concat(%a: tensor<[m, k], f32>, %b: tensor<[n, 3], f32>) -> tensor<[m + n, 3], f32> {
  %y = relax.concat %a, %b axis 0 : tensor<[m, k], f32>, tensor<[n, 3], f32>
  relax.return %y : tensor<[m + n, 3], f32>
}

relax.func @pad(%a: tensor<[n, 3], i8>) -> tensor<[n + 3, 2], i8> {
  %y = relax.pad %a before [1, 0] after [2, -1] value(-128) : tensor<[n, 3], i8>
  relax.return %y : tensor<[n + 3, 2], i8>
}

relax.func @cast(%a: tensor<[n], f32>) -> tensor<[n], i16> {
  %y = relax.cast %a to i16 : tensor<[n], f32>
  relax.return %y : tensor<[n], i16>
}
