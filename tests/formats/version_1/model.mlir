module attributes {tir.version = 1 : i64} {
  relax.func @main(%in_0 "in:0": tensor<[n, 40], f32>) -> ("y": tensor<[n, 40], f32>) {
    %0 = relax.constant tensor<[40], f32> = #tir.weights<"model.mlir.weights", offset = 64, bytes = 160, hash = 5051378986546323630>
    %1 = relax.constant tensor<[], f32> = dense<5.000000e-01>
    %2 = relax.multiply %in_0, %0 : tensor<[n, 40], f32>, tensor<[40], f32>
    %3 = relax.call_tir @shift(%2, %1) : tensor<[n, 40], f32>, tensor<[], f32> -> tensor<[n, 40], f32>
    relax.return %3 : tensor<[n, 40], f32>
  }
  tir.func private @shift(%a: buffer<[m, 40], f32>, %by: buffer<[], f32>, out %b: buffer<[m, 40], f32>) {
    tir.block "B" spatial(i < m, j < 40) into %b[i, j] : buffer<[m, 40], f32> {
      %0 = tir.load %a[i, j] : buffer<[m, 40], f32>
      %1 = tir.load %by[] : buffer<[], f32>
      %2 = arith.addf %0, %1 : f32
      tir.yield %2 : f32
    }
  }
}

