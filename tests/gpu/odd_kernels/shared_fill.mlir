// One block fills both the sums and a factor.
module attributes {tir.version = 1 : i64} {
  tir.func @f(%b: buffer<[256, 256], f32>, out %o: buffer<[256, 256], f32>) {
    %init = tir.alloc : buffer<[256, 256], f32>
    tir.block "pre" spatial(i < 256, j < 256) into %init[i, j] : buffer<[256, 256], f32> {
      %cst = arith.constant 7.000000e+00 : f32
      tir.yield %cst : f32
    }
    tir.block "init" spatial(i < 256, j < 256) into %o[i, j] : buffer<[256, 256], f32>, %init[i, j] : buffer<[256, 256], f32> {
      %cst = arith.constant 0.000000e+00 : f32
      %cst_0 = arith.constant 2.000000e+00 : f32
      tir.yield %cst, %cst_0 : f32, f32
    }
    tir.block "C" spatial(i < 256, j < 256) reduce(k < 256) add into %o[i, j] : buffer<[256, 256], f32> {
      %0 = tir.load %init[i, k] : buffer<[256, 256], f32>
      %1 = tir.load %b[j, k] : buffer<[256, 256], f32>
      %2 = arith.mulf %0, %1 : f32
      tir.yield %2 : f32
    }
  }
}
