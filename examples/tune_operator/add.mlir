// C = A + B, where the tuner may lay B out as it likes.

tir.func @add(%A: buffer<[m, n], f32>, %B: buffer<[m, n], f32> {tir.layout_free},
              out %C: buffer<[m, n], f32>) {
  tir.block "C" spatial(i < m, j < n) into %C[i, j] : buffer<[m, n], f32> {
    %a = tir.load %A[i, j] : buffer<[m, n], f32>
    %b = tir.load %B[i, j] : buffer<[m, n], f32>
    %sum = arith.addf %a, %b : f32
    tir.yield %sum : f32
  }
}
