// The loop goes round even if the loader's source is empty.
module attributes {tir.version = 1 : i64} {
  tir.func @f(%x: buffer<[n, 32], f32>, out %y: buffer<[32, 32], f32>) {
    tir.for parallel g < 1 attributes {tir.bind = "block.x"} {
      tir.for k < 4 attributes {tir.loader = true, tir.stages = 2 : i64} {
        %copy = tir.alloc origin [k * 8, 0] {tir.scope = "shared", tir.swizzle = 128 : i64} : buffer<[8, 32], f32>
        tir.block "copy" spatial(k * 8 <= i < min(n, k * 8 + 8), j < 32) into %copy[i, j] : buffer<[8, 32], f32> attributes {tir.zero_fill = [8, 32]} {
          %0 = tir.load %x[i, j] : buffer<[n, 32], f32>
          tir.yield %0 : f32
        }
        tir.block "y" spatial(k * 8 <= i < min(n, k * 8 + 8), j < 32) into %y[i, j] : buffer<[32, 32], f32> attributes {tir.threads = [[1, 16, 1], [0, 2, 1]]} {
          %0 = tir.load %copy[i, j] : buffer<[8, 32], f32>
          tir.yield %0 : f32
        }
      }
    }
  }
}
