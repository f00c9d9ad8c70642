// The plugin's operator between two built-in ones.

relax.func @main(%x: tensor<[n, 40], f32>, %bias: tensor<[40], f32>) -> tensor<[n, 20], f32> {
  %biased = relax.add %x, %bias : tensor<[n, 40], f32>, tensor<[40], f32>
  %gated = gate.glu %biased : tensor<[n, 40], f32>
  %y = relax.relu %gated : tensor<[n, 20], f32>
  relax.return %y : tensor<[n, 20], f32>
}
