// The stock passes keep effects, and keep the users of a symbol below its binder.

// RUN: tir-opt %s --canonicalize --cse --loop-invariant-code-motion --canonicalize | FileCheck %s

relax.extern @impure(tensor<[n], f32>) -> tensor<[n], f32>
relax.extern pure @pure(tensor<[n], f32>) -> tensor<[n], f32>

// CHECK-LABEL: @merges_only_pure_calls(
// CHECK-COUNT-2: relax.call_extern @impure
// CHECK-NEXT: %[[P:.*]] = relax.call_extern pure @pure
// CHECK-COUNT-2: relax.print "same"(%[[P]])
relax.func @merges_only_pure_calls(%x: tensor<[n], f32>) {
  %a = relax.call_extern @impure(%x) : tensor<[n], f32> -> tensor<[n], f32>
  %b = relax.call_extern @impure(%x) : tensor<[n], f32> -> tensor<[n], f32>
  %c = relax.call_extern pure @pure(%x) : tensor<[n], f32> -> tensor<[n], f32>
  %d = relax.call_extern pure @pure(%x) : tensor<[n], f32> -> tensor<[n], f32>
  relax.print "same"(%c) : tensor<[n], f32>
  relax.print "same"(%d) : tensor<[n], f32>
  relax.return
}

// CHECK-LABEL: tir.func @two_allocations(
// CHECK-COUNT-2: tir.alloc
tir.func private @fill(out %y: buffer<[1], f32>) {
  tir.block "fill" spatial(i < 1) into %y[i] : buffer<[1], f32> {
    %one = arith.constant 1.0 : f32
    tir.yield %one : f32
  }
}
tir.func @two_allocations() {
  %a = tir.alloc : buffer<[1], f32>
  %b = tir.alloc : buffer<[1], f32>
  tir.call @fill() into(%a) : () -> buffer<[1], f32>
  tir.call @fill() into(%b) : () -> buffer<[1], f32>
}

// CHECK-LABEL: @keeps_what_effects_need(
// CHECK-NEXT: relax.match_cast %v binds [k]
// CHECK-NEXT: relax.relu
// CHECK-NEXT: relax.call_extern @impure
// CHECK-NEXT: relax.if
// CHECK-NEXT: relax.assert
// CHECK-NOT: @pure
// CHECK: relax.return
relax.func @keeps_what_effects_need(%v: tensor<[?], f32>, %x: tensor<[n], f32>, %c: i1, %ok: i1) {
  %unused = relax.match_cast %v binds [k] : tensor<[?], f32> to tensor<[k], f32>
  %r = relax.relu %x : tensor<[n], f32>
  %a = relax.call_extern @impure(%r) : tensor<[n], f32> -> tensor<[n], f32>
  relax.if %c : i1 {
    relax.assert %ok, "no" : i1
    relax.yield
  } else {
    relax.yield
  }
  %dead = relax.call_extern pure @pure(%x) : tensor<[n], f32> -> tensor<[n], f32>
  relax.return
}

// CHECK-LABEL: @hoists_only_what_is_untied(
// CHECK-NEXT: relax.iota n
// CHECK-NEXT: relax.loop
// CHECK-NEXT: relax.iota i using
relax.func @hoists_only_what_is_untied(%count: i64) sizes(n) {
  relax.loop(%i: shape<[i]>) count(%count : i64) {
    %a = relax.iota i using(%i : shape<[i]>)
    %b = relax.iota n
    relax.print "both"(%a, %b) : tensor<[i], i64>, tensor<[n], i64>
    relax.yield
  }
  relax.return
}

// CHECK-LABEL: @folds(
// CHECK-NEXT: relax.return %a, %by : tensor<[m], f32>, f32
relax.func @folds(%a: tensor<[m], f32>, %b: tensor<[n], f32>, %by: f32) -> (any, f32) {
  %true = relax.constant tensor<[], i1> = dense<true>
  relax.assert %true, "never" : tensor<[], i1>
  %y = relax.if %true : tensor<[], i1> -> tensor<[?], f32> {
    relax.yield %a : tensor<[m], f32>
  } else {
    relax.print "never"() : ()
    relax.yield %b : tensor<[n], f32>
  }
  %tensor = relax.to_tensor %by : f32
  %t = relax.tuple(%tensor, %b) : tensor<[], f32>, tensor<[n], f32>
  %field = relax.get %t[0] : tuple<tensor<[], f32>, tensor<[n], f32>>
  %scalar = relax.to_scalar %field : tensor<[], f32>
  relax.return %y, %scalar : tensor<[?], f32>, f32
}
