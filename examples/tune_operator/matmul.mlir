// C = A B, where the tuner may lay B out as it likes.

tir.func @matmul(%A: buffer<[m, 300], f32>, %B: buffer<[300, 500], f32> {tir.layout_free},
                 out %C: buffer<[m, 500], f32>) {
  tir.block "C.init" spatial(i < m, j < 500) into %C[i, j] : buffer<[m, 500], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "C" spatial(i < m, j < 500) reduce(k < 300) add into %C[i, j] : buffer<[m, 500], f32> {
    %a = tir.load %A[i, k] : buffer<[m, 300], f32>
    %b = tir.load %B[k, j] : buffer<[300, 500], f32>
    %product = arith.mulf %a, %b : f32
    tir.yield %product : f32
  }
}
