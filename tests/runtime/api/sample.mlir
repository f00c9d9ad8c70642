// Reaches every service of the runtime: threads, an external function, parameters that are prepared,
// and a result whose size depends on data.

relax.extern @scale(tensor<[n, 64], f32>, f32) -> tensor<[n, 64], f32>

relax.func @main(%x: tensor<[n, 64], f32>, %by: f32, %count: tensor<[1], i64>)
    -> ("y": tensor<[n, 64], f32>, "first": tensor<[?], i64>) {
  %w = relax.constant "w" tensor<[64, 64], f32> = dense<0.5>
  %product = relax.matmul %x, %w : tensor<[n, 64], f32>, tensor<[64, 64], f32>
  %scaled = relax.call_extern @scale(%product, %by) : tensor<[n, 64], f32>, f32 -> tensor<[n, 64], f32>
  %y = relax.add %scaled, %x : tensor<[n, 64], f32>, tensor<[n, 64], f32>
  %shape = relax.to_shape %count : tensor<[1], i64>
  %sized = relax.match_cast %shape binds [k] : shape<[?]> to shape<[k]>
  %first = relax.iota k using(%sized : shape<[k]>)
  relax.return %y, %first : tensor<[n, 64], f32>, tensor<[k], i64>
}

relax.func @twice(%x: tensor<[n], f32>) -> ("y": tensor<[n], f32>) {
  %y = relax.add %x, %x : tensor<[n], f32>, tensor<[n], f32>
  relax.return %y : tensor<[n], f32>
}
