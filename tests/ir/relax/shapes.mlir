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

relax.func @comparison_result(%a: tensor<[n, 1], ui8>, %b: tensor<[3], ui8>) -> tensor<[n, 3], i1> {
  %y = relax.less %a, %b : tensor<[n, 1], ui8>, tensor<[3], ui8>
  relax.return %y : tensor<[n, 3], i1>
}

relax.func @is_nan_result(%a: tensor<[n], bf16>) -> tensor<[n], i1> {
  %y = relax.is_nan %a : tensor<[n], bf16>
  relax.return %y : tensor<[n], i1>
}

relax.func @select_result(%a: tensor<[n, 1], i1>, %b: tensor<[3], f16>, %c: tensor<[], f16>) -> tensor<[n, 3], f16> {
  %y = relax.select %a, %b, %c : tensor<[n, 1], i1>, tensor<[3], f16>, tensor<[], f16>
  relax.return %y : tensor<[n, 3], f16>
}

relax.func @bitcast_result(%a: tensor<[n], f16>) -> tensor<[n], ui16> {
  %y = relax.bitcast %a to ui16 : tensor<[n], f16>
  relax.return %y : tensor<[n], ui16>
}

relax.func @iota_result(%a: tensor<[n], f32>) -> tensor<[n + 1], i64> {
  %y = relax.iota n + 1
  relax.return %y : tensor<[n + 1], i64>
}

relax.func @size_result(%a: tensor<[n], f32>) -> tensor<[], i64> {
  %y = relax.size n - 1
  relax.return %y : tensor<[], i64>
}

relax.func @take_result(%a: tensor<[2, v, 5], f32>, %b: tensor<[m, n], i32>) -> tensor<[2, m, n, 5], f32> {
  %y = relax.take %a, %b axis -2 : tensor<[2, v, 5], f32>, tensor<[m, n], i32>
  relax.return %y : tensor<[2, m, n, 5], f32>
}

relax.func @take_along_result(%a: tensor<[4, 10], f32>, %b: tensor<[3, n], ui8>) -> tensor<[3, n], f32> {
  %y = relax.take_along %a, %b axis 1 : tensor<[4, 10], f32>, tensor<[3, n], ui8>
  relax.return %y : tensor<[3, n], f32>
}

relax.func @gather_result(%a: tensor<[h, w, 3], f32>, %b: tensor<[m, 1], i64>, %c: tensor<[n], i8>) -> tensor<[m, n, 3], f32> {
  %y = relax.gather %a[%b, %c] : tensor<[h, w, 3], f32>, tensor<[m, 1], i64>, tensor<[n], i8>
  relax.return %y : tensor<[m, n, 3], f32>
}

relax.func @scatter_result(%a: tensor<[n, 3], f32>, %b: tensor<[m], i64>, %c: tensor<[3], f32>) -> tensor<[n, 3], f32> {
  %y = relax.scatter %c add into %a[%b] : tensor<[3], f32>, tensor<[n, 3], f32>, tensor<[m], i64>
  relax.return %y : tensor<[n, 3], f32>
}

relax.func @widened_matmul_result(%a: tensor<[n, 4], ui8>, %b: tensor<[4, 5], i8>) -> tensor<[n, 5], i32> {
  %y = relax.matmul %a, %b to i32 : tensor<[n, 4], ui8>, tensor<[4, 5], i8>
  relax.return %y : tensor<[n, 5], i32>
}

relax.func @grouped_attention_result(%a: tensor<[2, 4, n, 8], f32>, %b: tensor<[2, 1, m, 8], f32>, %c: tensor<[2, 1, m, 5], f32>, %d: tensor<[n, m], f32>) -> tensor<[2, 4, n, 5], f32> {
  %y = relax.attention %a, %b, %c, %d scale 0.5 : tensor<[2, 4, n, 8], f32>, tensor<[2, 1, m, 8], f32>, tensor<[2, 1, m, 5], f32>, tensor<[n, m], f32>
  relax.return %y : tensor<[2, 4, n, 5], f32>
}

relax.func @layer_norm_result(%a: tensor<[n, 3, 5], f32>, %b: tensor<[5], f32>) -> tensor<[n, 3, 5], f32> {
  %y = relax.layer_norm %a, %b axis 1 epsilon 0.0 : tensor<[n, 3, 5], f32>, tensor<[5], f32>
  relax.return %y : tensor<[n, 3, 5], f32>
}

relax.func @argmax_result(%a: tensor<[n, 3], i1>) -> tensor<[1, 3], i64> {
  %y = relax.argmax %a axis 0 keep_dims last : tensor<[n, 3], i1>
  relax.return %y : tensor<[1, 3], i64>
}

relax.func @argsort_result(%a: tensor<[n, 3], f32>) -> tensor<[n, 3], i64> {
  %y = relax.argsort %a axis -1 descending : tensor<[n, 3], f32>
  relax.return %y : tensor<[n, 3], i64>
}

relax.func @cumsum_result(%a: tensor<[n, 3], ui64>) -> tensor<[n, 3], ui64> {
  %y = relax.cumsum %a axis 0 : tensor<[n, 3], ui64>
  relax.return %y : tensor<[n, 3], ui64>
}

relax.func @pad_reflect_result(%a: tensor<[n, 3], f32>) -> tensor<[n * 2 + 9, 2], f32> {
  %y = relax.pad_reflect %a before [9, -1] after [n, 0] : tensor<[n, 3], f32>
  relax.return %y : tensor<[n * 2 + 9, 2], f32>
}

relax.func @conv_transpose_result(%a: tensor<[n, 8, w], f32>, %b: tensor<[8, 3, 3], f32>) -> tensor<[n, 6, w * 2], f32> {
  %y = relax.conv_transpose %a, %b strides [2] pads [1, 1] dilations [1] groups 2 output_padding [1] : tensor<[n, 8, w], f32>, tensor<[8, 3, 3], f32>
  relax.return %y : tensor<[n, 6, w * 2], f32>
}

relax.func @windows_result(%a: tensor<[n, 20], f32>) -> tensor<[n, 5, 4], f32> {
  %y = relax.windows %a window [4] strides [3] dilations [2] : tensor<[n, 20], f32>
  relax.return %y : tensor<[n, 5, 4], f32>
}
