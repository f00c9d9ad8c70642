// RUN: tir-opt %s --tir-warn-unused-annotations --verify-diagnostics | FileCheck %s --implicit-check-not=tir.unroll

// CHECK: "in:0"
// EXAMPLE tir-warn-unused-annotations
// expected-warning @below {{annotation 'tir.layout_free' on argument "b" of @f had no effect}}
tir.func @f(%x "in:0": f32, %b: buffer<[8], f32> {tir.layout_free}, out %c: buffer<[8], f32>) {
  // expected-warning @below {{annotation 'tir.unroll' on block "C" had no effect: no pass honoured it}}
  tir.block "C" spatial(i < 8) into %c[i] : buffer<[8], f32> attributes {tir.unroll = 2} {
    tir.yield %x : f32
  }
}
