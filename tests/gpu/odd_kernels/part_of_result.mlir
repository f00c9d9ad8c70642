// The product adds to a part of what the fill wrote.
module attributes {tir.version = 1 : i64} {
  tir.func @f(%a: buffer<[64, 64], f16>, out %o: buffer<[64, 64], f32>) {
    tir.block "i" spatial(i < 64, j < 64) into %o[i, j] : buffer<[64, 64], f32> {
      %cst = arith.constant 3.000000e+00 : f32
      tir.yield %cst : f32
    }
    tir.block "C" spatial(3 <= i < 60, 1 <= j < 50) reduce(5 <= k < 61) add into %o[i, j] : buffer<[64, 64], f32> {
      %0 = tir.load %a[i, k] : buffer<[64, 64], f16>
      %1 = tir.load %a[k, j] : buffer<[64, 64], f16>
      %2 = arith.extf %0 : f16 to f32
      %3 = arith.extf %1 : f16 to f32
      %4 = arith.mulf %2, %3 : f32
      tir.yield %4 : f32
    }
  }
}
