// RUN: tir-opt %s --split-input-file --verify-diagnostics

tir.func @f(out %y: buffer<[4], f32>) {
  // expected-error @below {{calls @f, which no 'relax.extern' declares}}
  tir.call_extern @f() into(%y) : () -> buffer<[4], f32>
}

// -----

// expected-note @below {{declared here}}
relax.extern @scale(tensor<[n], f32>, f32) -> tensor<[n], f32>
tir.func @f(%x: buffer<[4], f32>, %by: f64, out %y: buffer<[4], f32>) {
  // expected-error @below {{cannot call @scale: argument 1 must be f32, but is f64}}
  tir.call_extern @scale(%x, %by) into(%y) : buffer<[4], f32>, f64 -> buffer<[4], f32>
}

// -----

// expected-note @below {{declared here}}
relax.extern @scale(tensor<[n], f32>, f32) -> tensor<[n], f32>
tir.func @f(%x: buffer<[4], f32>, %by: f32, out %y: buffer<[3], f32>) {
  // expected-error @below {{it fills (tensor<[4], f32>), but is given (tensor<[3], f32>)}}
  tir.call_extern @scale(%x, %by) into(%y) : buffer<[4], f32>, f32 -> buffer<[3], f32>
}

// -----

// expected-error @below {{must take two matrices and an i1 for each}}
relax.extern @cblas.matmul.half(tensor<[m, m], f16>, tensor<[m, m], f16>, i1, i1) -> tensor<[m, m], f16>

// -----

// expected-error @below {{must take two matrices and an i1 for each}}
relax.extern @cublas.matmul()
