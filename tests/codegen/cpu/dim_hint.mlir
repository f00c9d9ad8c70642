// The hint reaches the kernel, whose size stays dynamic.
// RUN: rm -rf %t && tir-compile %s --dim-hint=n=8 --dump-dir=%t -o %t.so
// RUN: cat %t/*.mlir | FileCheck %s

// CHECK: tir.func private @copy(%x: buffer<[m], f32>{{.*}}tir.size_hints = [{name = "m", value = 32 : i64}]
relax.func @graph(%x: tensor<[n * 4], f32>, %like: tensor<[n], f32>) -> tensor<[n * 4], f32> {
  %y = relax.call_tir @copy(%x) : tensor<[n * 4], f32> -> tensor<[n * 4], f32>
  relax.return %y : tensor<[n * 4], f32>
}

tir.func private @copy(%x: buffer<[m], f32>, out %y: buffer<[m], f32>) {
  tir.block "copy" spatial(i < m) into %y[i] : buffer<[m], f32> {
    %v = tir.load %x[i] : buffer<[m], f32>
    tir.yield %v : f32
  }
}
