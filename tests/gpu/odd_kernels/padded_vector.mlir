// Once its padding is inlined, the left factor has no rows.
module attributes {tir.version = 1 : i64} {
  tir.func @f(%a: buffer<[62], f16>, %b: buffer<[64, 64], f16>, out %o: buffer<[64, 64], f32>) {
    %P = tir.alloc : buffer<[64, 64], f16>
    tir.block "P" spatial(i < 64, k < 64) into %P[i, k] : buffer<[64, 64], f16> {
      %0 = tir.if k < 62 -> f16 {
        %1 = tir.load %a[k] : buffer<[62], f16>
        tir.yield %1 : f16
      } else {
        %cst = arith.constant 0.000000e+00 : f16
        tir.yield %cst : f16
      }
      tir.yield %0 : f16
    }
    tir.block "C.init" spatial(i < 64, j < 64) into %o[i, j] : buffer<[64, 64], f32> {
      %cst = arith.constant 0.000000e+00 : f32
      tir.yield %cst : f32
    }
    tir.block "C" spatial(i < 64, j < 64) reduce(k < 64) add into %o[i, j] : buffer<[64, 64], f32> {
      %0 = tir.load %P[i, k] : buffer<[64, 64], f16>
      %1 = arith.extf %0 : f16 to f32
      %2 = tir.load %b[k, j] : buffer<[64, 64], f16>
      %3 = arith.extf %2 : f16 to f32
      %4 = arith.mulf %1, %3 : f32
      tir.yield %4 : f32
    }
  }
}
