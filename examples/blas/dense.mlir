// D = cblas.matmul(A, B) + bias. The two flags say whether A and B are transposed.

relax.extern pure @cblas.matmul(tensor<[m, k], f32>, tensor<[k, n], f32>, i1, i1) -> tensor<[m, n], f32>

tir.func @dense(%a: buffer<[1024, 128], f32>, %b: buffer<[128, 235], f32>, %bias: f32,
                out %d: buffer<[1024, 235], f32>) {
  %c = tir.alloc : buffer<[1024, 235], f32>
  %no = arith.constant false
  tir.call_extern @cblas.matmul(%a, %b, %no, %no) into(%c)
      : buffer<[1024, 128], f32>, buffer<[128, 235], f32>, i1, i1 -> buffer<[1024, 235], f32>
  tir.block "D" spatial(i < 1024, j < 235) into %d[i, j] : buffer<[1024, 235], f32> {
    %product = tir.load %c[i, j] : buffer<[1024, 235], f32>
    %sum = arith.addf %product, %bias : f32
    tir.yield %sum : f32
  }
}
