// On kernels that it might not expect, a step leaves valid IR, or is refused with a reason.
// RUN: tir-opt %s --split-input-file --tir-set-target='target=cpu -mcpu=haswell' --transform-interpreter --verify-diagnostics | FileCheck %s

// The cache stands before the size that a later block uses, and its copy avoids that name.
// CHECK-LABEL: tir.func @late_size(
// CHECK: tir.read_sizes [i]
// CHECK: tir.block "a.store" spatial(i_1 < 8)
module attributes {transform.with_named_sequence} {
  tir.func @late_size(%size: buffer<[1], i64>, out %y: buffer<[8], f32>) {
    tir.for s < 2 {
      tir.block "a" spatial(i < 4) into %y[i] : buffer<[8], f32> {
        %one = arith.constant 1.0 : f32
        tir.yield %one : f32
      }
      tir.read_sizes [i] = %size : buffer<[1], i64>
      tir.block "b" spatial(j < min(i, 8)) into %y[j] : buffer<[8], f32> {
        %one = arith.constant 1.0 : f32
        tir.yield %one : f32
      }
    }
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %a = transform.tir.find_block "a"
    %s = transform.tir.find_loop "s"
    transform.tir.cache_write %a at %s
    transform.yield
  }
}

// -----

// Nothing is copied in from a buffer that nothing has written.
// CHECK-LABEL: tir.func @unwritten(
// CHECK-NOT: "b.load"
// CHECK: "b.store"
module attributes {transform.with_named_sequence} {
  tir.func @unwritten(%size: buffer<[1], i64>, out %y: buffer<[8], f32>) {
    tir.read_sizes [k] = %size : buffer<[1], i64>
    tir.block "a" spatial(i < min(k, 8)) into %y[i] : buffer<[8], f32> {
      %one = arith.constant 1.0 : f32
      tir.yield %one : f32
    }
    tir.block "b" spatial(i < 8) reduce(r < 2) add into %y[i] : buffer<[8], f32> {
      %one = arith.constant 1.0 : f32
      tir.yield %one : f32
    }
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %b = transform.tir.find_block "b"
    transform.tir.cache_write %b
    transform.yield
  }
}

// -----

// CHECK-LABEL: tir.func @empty(
// CHECK-NEXT: tir.for s < 0
module attributes {transform.with_named_sequence} {
  tir.func @empty(out %y: buffer<[8], f32>) {
    tir.for s < 2 {
      tir.for t < 0 {
        tir.block "a" spatial(i < 1) into %y[s + t] : buffer<[8], f32> {
          %one = arith.constant 1.0 : f32
          tir.yield %one : f32
        }
      }
    }
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %s = transform.tir.find_loop "s"
    %t = transform.tir.find_loop "t"
    transform.tir.fuse %s, %t
    transform.yield
  }
}

// -----

// An extent must fit 64 bits.
module attributes {transform.with_named_sequence} {
  tir.func @f() {
    // expected-note @+1 {{the obstacle is here}}
    tir.for s < 4611686018427387904 {
      tir.for t < 4 {
      }
    }
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %s = transform.tir.find_loop "s"
    %t = transform.tir.find_loop "t"
    // expected-error @+1 {{a size or index of loop s would overflow 64 bits}}
    transform.tir.fuse %s, %t
    transform.yield
  }
}

// -----

// A buffer must fit 2^48 bytes.
module attributes {transform.with_named_sequence} {
  tir.func @f() {
    // expected-note @+1 {{the obstacle is here}}
    %t = tir.alloc : buffer<[2, 2, 2], f32>
    tir.block "a" spatial(i < 2) into %t[i, 0, 0] : buffer<[2, 2, 2], f32> {
      %one = arith.constant 1.0 : f32
      tir.yield %one : f32
    }
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %a = transform.tir.find_block "a"
    // expected-error @+1 {{is too large; the limit is 2^48 bytes}}
    transform.tir.pad %a by [1000000, 1000000, 1000000]
    transform.yield
  }
}

// -----

// Registers have no layout.
module attributes {transform.with_named_sequence} {
  tir.func @f() {
    // expected-note @+1 {{the obstacle is here}}
    %t = tir.alloc in registers : buffer<[2, 2, 2], f32>
    tir.block "a" spatial(i < 2) into %t[i, 0, 0] : buffer<[2, 2, 2], f32> {
      %one = arith.constant 1.0 : f32
      tir.yield %one : f32
    }
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %a = transform.tir.find_block "a"
    // expected-error @+1 {{is in registers, which have no layout}}
    transform.tir.change_layout %a to [d2, d1, d0]
    transform.yield
  }
}

// -----

// The image cannot get room for a size that is not known yet.
module attributes {transform.with_named_sequence} {
  tir.func @f(%size: buffer<[1], i64>) {
    // expected-note @+1 {{the obstacle is here}}
    %t = tir.alloc : buffer<[8], f32>
    tir.block "a" spatial(i < 8) into %t[i] : buffer<[8], f32> {
      %one = arith.constant 1.0 : f32
      tir.yield %one : f32
    }
    tir.read_sizes [k] = %size : buffer<[1], i64>
    %p = tir.alloc : buffer<[k + 9], f32>
    tir.block "b" spatial(i < k + 9) into %p[i] : buffer<[k + 9], f32> {
      %zero = arith.constant 0.0 : f32
      %v = tir.if i < 8 -> f32 {
        %inside = tir.load %t[i] : buffer<[8], f32>
        tir.yield %inside : f32
      } else {
        tir.yield %zero : f32
      }
      tir.yield %v : f32
    }
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %b = transform.tir.find_block "b"
    // expected-error @+1 {{is allocated before the sizes [k] are read}}
    transform.tir.pad_in_place %b
    transform.yield
  }
}

// -----

// Only annotations are removed.
// expected-note @+1 {{the obstacle is here}}
module attributes {transform.with_named_sequence} {
  tir.func @f() {
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @+1 {{has no annotation 'transform.with_named_sequence'}}
    transform.tir.remove_annotation %root "transform.with_named_sequence"
    transform.yield
  }
}

// -----

// Rules that are refused have scheduled no block.
// CHECK-LABEL: tir.func @half_done(
// CHECK-NOT: tir.for
// CHECK: transform.named_sequence
module attributes {transform.with_named_sequence} {
  tir.func @half_done(%x: buffer<[8], f32>, %ids: buffer<[8], i64>, out %y: buffer<[8], f32>) {
    %t = tir.alloc : buffer<[8], f32>
    tir.block "a" spatial(i < 8) into %t[i] : buffer<[8], f32> {
      %v = tir.load %x[i] : buffer<[8], f32>
      tir.yield %v : f32
    }
    tir.block "b" spatial(i < 8) into %y[i] : buffer<[8], f32> attributes {tir.rule = "contraction"} {
      %v = tir.load %t[i] : buffer<[8], f32>
      tir.yield %v : f32
    }
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.sequence %root : !transform.any_op failures(suppress) {
    ^bb0(%all: !transform.any_op):
      transform.tir.apply_rules
    }
    transform.yield
  }
}

// -----

// A step on one nest knows what the statements before it have defined and asserted.
// CHECK-LABEL: tir.func @earlier_facts(
// CHECK: tir.for parallel t < 4
module attributes {transform.with_named_sequence} {
  tir.func @earlier_facts(%size: buffer<[1], i64>) {
    tir.read_sizes [k] = %size : buffer<[1], i64>
    tir.assert k >= 4, "the halves overlap"
    %halves = tir.alloc : buffer<[k + 4], f32>
    tir.for t < 4 {
      tir.block "low" spatial(t <= i < t + 1) into %halves[i] : buffer<[k + 4], f32> {
        %one = arith.constant 1.0 : f32
        tir.yield %one : f32
      }
      tir.block "high" spatial(t <= i < t + 1) into %halves[i + k] : buffer<[k + 4], f32> {
        %two = arith.constant 2.0 : f32
        tir.yield %two : f32
      }
    }
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %t = transform.tir.find_loop "t"
    transform.tir.parallel %t
    transform.yield
  }
}
