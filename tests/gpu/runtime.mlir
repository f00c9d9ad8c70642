// Two launches, the second of which has a check.
relax.func @pick(%x: tensor<[n], f32>, %ids: tensor<[2], i64>) -> tensor<[2], f32> {
  %sums = relax.cumsum %x axis 0 : tensor<[n], f32>
  %picked = relax.take %sums, %ids axis 0 : tensor<[n], f32>, tensor<[2], i64>
  relax.return %picked : tensor<[2], f32>
}

// Two launches that read vectors, and no check.
relax.func @fourth_power(%x: tensor<[n], f32>) -> tensor<[n], f32> {
  %square = relax.multiply %x, %x {tir.no_fuse} : tensor<[n], f32>, tensor<[n], f32>
  %power = relax.multiply %square, %square : tensor<[n], f32>, tensor<[n], f32>
  relax.return %power : tensor<[n], f32>
}

// The host reads the condition.
relax.func @choose(%x: tensor<[n], f32>, %flag: tensor<[], i1>) -> tensor<[n], f32> {
  %y = relax.if %flag : tensor<[], i1> -> tensor<[n], f32> {
    %square = relax.multiply %x, %x : tensor<[n], f32>, tensor<[n], f32>
    relax.yield %square : tensor<[n], f32>
  } else {
    relax.yield %x : tensor<[n], f32>
  }
  relax.return %y : tensor<[n], f32>
}
