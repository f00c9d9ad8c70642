// One layer. Constants with names are weights, which --save-parameters keeps in a file.

relax.func @main(%x: tensor<[n, 3], f32>) -> ("y": tensor<[n, 2], f32>) {
  %w = relax.constant "weight" tensor<[3, 2], f32> = dense<[[1.0, -1.0], [2.0, 0.0], [3.0, 1.0]]>
  %b = relax.constant "bias" tensor<[2], f32> = dense<[0.5, -1.0]>
  %product = relax.matmul %x, %w : tensor<[n, 3], f32>, tensor<[3, 2], f32>
  %sum = relax.add %product, %b : tensor<[n, 2], f32>, tensor<[2], f32>
  %y = relax.relu %sum : tensor<[n, 2], f32>
  relax.return %y : tensor<[n, 2], f32>
}
