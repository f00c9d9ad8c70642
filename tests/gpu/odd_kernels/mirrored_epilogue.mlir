// The epilogue of this attention reads another thread's totals.
module attributes {tir.version = 1 : i64} {
  tir.func @f(%q: buffer<[64, 32], f16>, %kk: buffer<[128, 32], f16>, %v: buffer<[128, 32], f16>, out %o: buffer<[64, 32], f32>) {
    %S = tir.alloc : buffer<[64, 128], f32>
    %0 = tir.alloc : buffer<[64, 128], f32>
    %M = tir.alloc : buffer<[64], f32>
    %W = tir.alloc : buffer<[64, 128], f32>
    %Z = tir.alloc : buffer<[64], f32>
    %T = tir.alloc : buffer<[64, 32], f32>
    tir.block "S.init" spatial(i < 64, j < 128) into %S[i, j] : buffer<[64, 128], f32> {
      %cst = arith.constant 0.000000e+00 : f32
      tir.yield %cst : f32
    }
    tir.block "S" spatial(i < 64, j < 128) reduce(d < 32) add into %S[i, j] : buffer<[64, 128], f32> {
      %1 = tir.load %q[i, d] : buffer<[64, 32], f16>
      %2 = tir.load %kk[j, d] : buffer<[128, 32], f16>
      %3 = arith.extf %1 : f16 to f32
      %4 = arith.extf %2 : f16 to f32
      %5 = arith.mulf %3, %4 : f32
      tir.yield %5 : f32
    }
    tir.block "M.init" spatial(i < 64) into %M[i] : buffer<[64], f32> {
      %cst = arith.constant 0xFF800000 : f32
      tir.yield %cst : f32
    }
    tir.block "M" spatial(i < 64) reduce(j < 128) max into %M[i] : buffer<[64], f32> {
      %1 = tir.load %S[i, j] : buffer<[64, 128], f32>
      tir.yield %1 : f32
    }
    tir.block "W" spatial(i < 64, j < 128) into %W[i, j] : buffer<[64, 128], f32> {
      %1 = tir.load %S[i, j] : buffer<[64, 128], f32>
      %2 = tir.load %M[i] : buffer<[64], f32>
      %3 = arith.subf %1, %2 : f32
      %4 = math.exp %3 : f32
      tir.yield %4 : f32
    }
    tir.block "Z.init" spatial(i < 64) into %Z[i] : buffer<[64], f32> {
      %cst = arith.constant 0.000000e+00 : f32
      tir.yield %cst : f32
    }
    tir.block "Z" spatial(i < 64) reduce(j < 128) add into %Z[i] : buffer<[64], f32> {
      %1 = tir.load %W[i, j] : buffer<[64, 128], f32>
      tir.yield %1 : f32
    }
    tir.block "T.init" spatial(i < 64, e < 32) into %T[i, e] : buffer<[64, 32], f32> {
      %cst = arith.constant 0.000000e+00 : f32
      tir.yield %cst : f32
    }
    tir.block "T" spatial(i < 64, e < 32) reduce(j < 128) add into %T[i, e] : buffer<[64, 32], f32> {
      %1 = tir.load %W[i, j] : buffer<[64, 128], f32>
      %2 = tir.load %v[j, e] : buffer<[128, 32], f16>
      %3 = arith.extf %2 : f16 to f32
      %4 = arith.mulf %1, %3 : f32
      tir.yield %4 : f32
    }
    tir.block "O" spatial(i < 64, e < 32) into %o[i, e] : buffer<[64, 32], f32> {
      %1 = tir.load %T[i, e] : buffer<[64, 32], f32>
      %2 = tir.load %Z[i] : buffer<[64], f32>
      %3 = arith.divf %1, %2 : f32
      %4 = tir.load %T[i, 31 - e] : buffer<[64, 32], f32>
      %5 = arith.addf %3, %4 : f32
      tir.yield %5 : f32
    }
  }
}
