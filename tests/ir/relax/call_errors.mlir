// RUN: tir-opt %s --split-input-file --verify-diagnostics

relax.func @f() {
  // expected-error @below {{calls @g, which is not a 'relax.func' of this module}}
  relax.call @g() : () -> ()
  relax.return
}

// -----

// expected-note @below {{declared here}}
relax.func @g(%x: f32) {
  relax.return
}
relax.func @f() {
  // expected-error @below {{cannot call @g: it takes 1 arguments, but is given 0}}
  relax.call @g() : () -> ()
  relax.return
}

// -----

// expected-note @below {{declared here}}
relax.func @g(%a: tensor<[n], f32>, %b: tensor<[n], f32>) {
  relax.return
}
relax.func @f(%a: tensor<[m], f32>, %b: tensor<[n], f32>) {
  // expected-error @below {{argument 1 must be tensor<[m], f32>, but is tensor<[n], f32>; check it with 'relax.match_cast' first}}
  relax.call @g(%a, %b) : tensor<[m], f32>, tensor<[n], f32> -> ()
  relax.return
}

// -----

// The callee's n is not the caller's.
// expected-note @below {{declared here}}
relax.func @g(%a: tensor<[n], f32>, %b: tensor<[n], f32>) {
  relax.return
}
relax.func @f(%a: tensor<[?], f32>, %b: tensor<[n], f32>) {
  // expected-error @below {{argument 0 must be tensor<[n], f32>, but is tensor<[?], f32>}}
  relax.call @g(%a, %b) : tensor<[?], f32>, tensor<[n], f32> -> ()
  relax.return
}

// -----

// expected-note @below {{declared here}}
relax.func @g() sizes(n) {
  relax.return
}
relax.func @f() {
  // expected-error @below {{it takes the sizes [n], but is given []}}
  relax.call @g() : () -> ()
  relax.return
}

// -----

relax.func @g(%x: tensor<[n], f32>) -> tensor<[n], f32> {
  relax.return %x : tensor<[n], f32>
}
relax.func @f(%x: tensor<[3], f32>) {
  // expected-error @below {{gives tensor<[3], f32>, but the call declares tensor<[4], f32>}}
  %y = relax.call @g(%x) : tensor<[3], f32> -> tensor<[4], f32>
  relax.return
}

// -----

// expected-note @below {{declared here}}
relax.extern @g()
relax.func @f() {
  // expected-error @below {{the call says 'pure', but the function does not}}
  relax.call_extern pure @g() : () -> ()
  relax.return
}

// -----

relax.func pure @f() {
  // expected-error @below {{has effects, but @f is declared 'pure'}}
  relax.print "hello"() : ()
  relax.return
}

// -----

relax.func @f() {
  // expected-error @below {{calls @f, which no 'relax.extern' declares}}
  relax.call_extern @f() : () -> ()
  relax.return
}

// -----

// expected-error @below {{takes exact tensors and scalars, but not tensor<[?], f32>}}
relax.extern @g(tensor<[?], f32>)

// -----

// expected-error @below {{returns exact tensors, but not f32}}
relax.extern @g() -> f32

// -----

// expected-error @below {{uses the size n, which no parameter has as a dimension}}
relax.extern @g(tensor<[n * 2], f32>)

// -----

relax.func @f(%c: i1) {
  relax.dataflow {
    // expected-error @below {{has effects or control flow; move it out of the 'relax.dataflow'}}
    relax.assert %c, "no" : i1
    relax.output
  }
  relax.return
}

// -----

relax.func @f() {
  // expected-error @below {{symbol's parent must have the SymbolTable trait}}
  relax.func @g() {
    relax.return
  }
  relax.return
}
