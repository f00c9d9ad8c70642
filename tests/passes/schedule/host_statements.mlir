// Steps respect the statements that only the calling thread runs, and the sizes that they bind.
// RUN: tir-opt %s --split-input-file --transform-interpreter --verify-diagnostics | FileCheck %s

module attributes {transform.with_named_sequence} {
  tir.func @prints(%x: buffer<[4], f32>) {
    tir.for s < 2 {
      // expected-note @+1 {{the obstacle is here}}
      tir.print "x"(%x) : buffer<[4], f32>
    }
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %s = transform.tir.find_loop "s"
    // expected-error @+1 {{loop s holds 'tir.print', which only the calling thread can run}}
    transform.tir.parallel %s
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  tir.func @prints(%x: buffer<[4], f32>) {
    tir.for s < 2 {
      tir.for t < 2 {
        // expected-note @+1 {{the obstacle is here}}
        tir.print "x"(%x) : buffer<[4], f32>
      }
    }
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %s = transform.tir.find_loop "s"
    %t = transform.tir.find_loop "t"
    // expected-error @+1 {{the order in which 'tir.print' runs can be seen from outside}}
    transform.tir.reorder %t, %s
    transform.yield
  }
}

// -----

// The copy stands outside the while loop, so it holds what any of its iterations reads.
// CHECK: tir.block "y.read" spatial(d0 < 8)
// CHECK: tir.while w
module attributes {transform.with_named_sequence} {
  tir.func @repeats(%x: buffer<[8], f32>, %n: buffer<[], i64>, out %y: buffer<[1], f32>) {
    tir.for s < 2 {
      tir.while w count(%n : buffer<[], i64>) {
        tir.block "y" spatial(i < 1) into %y[i] : buffer<[1], f32> {
          %v = tir.load %x[w mod 8] : buffer<[8], f32>
          tir.yield %v : f32
        }
      }
    }
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %y = transform.tir.find_block "y"
    %s = transform.tir.find_loop "s"
    transform.tir.cache_read %y of "x" at %s
    transform.yield
  }
}
