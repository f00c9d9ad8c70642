// The result is transposed, and its batch is the innermost axis.
module attributes {tir.version = 1 : i64} {
  tir.func @f(%a: buffer<[2, 64, 64], f16>, %b: buffer<[2, 64, 64], f16>, out %o: buffer<[64, 64, 2], f32>) {
    tir.block "C.init" spatial(h < 2, i < 64, j < 64) into %o[j, i, h] : buffer<[64, 64, 2], f32> {
      %cst = arith.constant 0.000000e+00 : f32
      tir.yield %cst : f32
    }
    tir.block "C" spatial(h < 2, i < 64, j < 64) reduce(k < 64) add into %o[j, i, h] : buffer<[64, 64, 2], f32> {
      %0 = tir.load %a[h, i, k] : buffer<[2, 64, 64], f16>
      %1 = arith.extf %0 : f16 to f32
      %2 = tir.load %b[h, k, j] : buffer<[2, 64, 64], f16>
      %3 = arith.extf %2 : f16 to f32
      %4 = arith.mulf %1, %3 : f32
      tir.yield %4 : f32
    }
  }
}
