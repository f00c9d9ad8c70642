// The loader's elements are too wide for TMA's unsigned types.
module attributes {tir.version = 1 : i64} {
  tir.func @f(%x: buffer<[32, 16], f64>, out %y: buffer<[32, 16], f64>) {
    tir.for parallel g < 1 attributes {tir.bind = "block.x"} {
      tir.for k < 4 attributes {tir.loader = true, tir.stages = 2 : i64} {
        %copy = tir.alloc origin [k * 8, 0] {tir.scope = "shared", tir.swizzle = 128 : i64} : buffer<[8, 16], f64>
        tir.block "copy" spatial(k * 8 <= i < k * 8 + 8, j < 16) into %copy[i, j] : buffer<[8, 16], f64> attributes {tir.zero_fill = [8, 16]} {
          %0 = tir.load %x[i, j] : buffer<[32, 16], f64>
          tir.yield %0 : f64
        }
        tir.block "y" spatial(k * 8 <= i < k * 8 + 8, j < 16) into %y[i, j] : buffer<[32, 16], f64> attributes {tir.threads = [[1, 16, 1], [0, 2, 1]]} {
          %0 = tir.load %copy[i, j] : buffer<[8, 16], f64>
          tir.yield %0 : f64
        }
      }
    }
  }
}
