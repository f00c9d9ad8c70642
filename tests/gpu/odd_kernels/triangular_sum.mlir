// Only the condition keeps the load within bounds.
module attributes {tir.version = 1 : i64} {
  tir.func @f(%x: buffer<[5, 4096], f32>, out %y: buffer<[5], f32>) {
    tir.block "t0" spatial(i < 5) into %y[i] : buffer<[5], f32> {
      %cst = arith.constant 0.000000e+00 : f32
      tir.yield %cst : f32
    }
    tir.block "t" spatial(i < 5) reduce(j < 12) add into %y[i] : buffer<[5], f32> {
      %0 = tir.if j <= i -> f32 {
        %1 = tir.load %x[j, 0] : buffer<[5, 4096], f32>
        tir.yield %1 : f32
      } else {
        %cst = arith.constant 0.000000e+00 : f32
        tir.yield %cst : f32
      }
      tir.yield %0 : f32
    }
  }
}
