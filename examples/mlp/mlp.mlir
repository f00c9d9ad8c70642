// A two-layer perceptron for any batch size: 784 pixels, 8 hidden units, 4 classes. The weights are
// made up, and short enough to read.

relax.func @main(%x: tensor<[n, 784], f32>) -> ("probabilities": tensor<[n, 4], f32>) {
  // Each hidden unit weighs all pixels alike. This part runs at compile time.
  %gains = relax.constant tensor<[8], f32> = dense<[0.004, -0.003, 0.002, -0.001, 0.001, -0.002, 0.003, -0.004]>
  %ones = relax.constant tensor<[784, 8], f32> = dense<1.0>
  %w1 = relax.multiply %ones, %gains : tensor<[784, 8], f32>, tensor<[8], f32>
  %b1 = relax.constant tensor<[8], f32> = dense<0.5>
  %w2 = relax.constant tensor<[8, 4], f32> = dense<[
    [ 0.5, -0.5,  0.2,  0.0],
    [-0.3,  0.8,  0.1,  0.4],
    [ 0.7,  0.1, -0.6,  0.2],
    [ 0.0, -0.2,  0.9, -0.4],
    [-0.1,  0.3,  0.4,  0.6],
    [ 0.2,  0.6, -0.3, -0.7],
    [ 0.4, -0.8,  0.5,  0.1],
    [-0.6,  0.0,  0.2,  0.9]]>
  %b2 = relax.constant tensor<[4], f32> = dense<[0.1, 0.0, -0.1, 0.2]>

  %probabilities = relax.dataflow -> tensor<[n, 4], f32> {
    %product = relax.matmul %x, %w1 : tensor<[n, 784], f32>, tensor<[784, 8], f32>
    %biased = relax.add %product, %b1 : tensor<[n, 8], f32>, tensor<[8], f32>
    %hidden = relax.relu %biased : tensor<[n, 8], f32>
    %scores = relax.matmul %hidden, %w2 : tensor<[n, 8], f32>, tensor<[8, 4], f32>
    %logits = relax.add %scores, %b2 : tensor<[n, 4], f32>, tensor<[4], f32>
    %p = relax.softmax %logits axis 1 : tensor<[n, 4], f32>
    relax.output %p : tensor<[n, 4], f32>
  }
  relax.return %probabilities : tensor<[n, 4], f32>
}
