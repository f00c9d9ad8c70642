// A step sees what one of upstream's ops has changed since the step before.
// RUN: not tir-opt %s --tir-apply-schedule 2>&1 | FileCheck %s

// CHECK: error: find_block is refused: no block is named "B"; there are "C"
tir.func @chain(%a: buffer<[20], f32>, out %c: buffer<[20], f32>) {
  %t = tir.alloc : buffer<[20], f32>
  tir.block "B" spatial(i < 20) into %t[i] : buffer<[20], f32> {
    %x = tir.load %a[i] : buffer<[20], f32>
    tir.yield %x : f32
  }
  tir.block "C" spatial(i < 20) into %c[i] : buffer<[20], f32> {
    %x = tir.load %t[i] : buffer<[20], f32>
    tir.yield %x : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %before = transform.tir.find_block "B"
    %inlined = transform.apply_registered_pass "tir-inline-blocks" to %root
        : (!transform.any_op) -> !transform.any_op
    %after = transform.tir.find_block "B"
    transform.yield
  }
}
