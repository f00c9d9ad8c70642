// RUN: tir-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{uses the size n, which no argument has as a dimension; if the caller gives it, add sizes(n) to the function}}
relax.func @f(%x: tensor<[n * 4], f32>) {
  relax.return
}

// -----

relax.func @f(%x: tensor<[n], f32>) {
  // expected-error @below {{'relax.slice' op uses the size start}}
  %y = relax.slice %x begins [start] sizes [1] steps [1] : tensor<[n], f32>
  relax.return
}

// -----

// expected-error @below {{binds n twice; remove it from sizes(...)}}
relax.func @f(%x: tensor<[n], f32>) sizes(n) {
  relax.return
}

// -----

// expected-error @below {{lists n * 2 in sizes(...), which takes only names}}
relax.func @f() sizes(n * 2) {
  relax.return
}

// -----

// expected-error @below {{has two arguments named "x"; rename one}}
relax.func @f(%x: tensor<[1], f32>, %y "x": tensor<[1], f32>) {
  relax.return
}

// -----

// expected-error @below {{has two results named "y"; rename one}}
relax.func @f(%x: tensor<[1], f32>) -> ("y": tensor<[1], f32>, "y": tensor<[1], f32>) {
  relax.return %x, %x : tensor<[1], f32>, tensor<[1], f32>
}

// -----

// expected-error @below {{takes tensors, scalars, shapes and tuples, but argument "x" of @f is 'memref<4xf32>'}}
relax.func @f(%x: memref<4xf32>) {
  relax.return
}

// -----

// expected-error @below {{must end with 'relax.return'}}
relax.func @f() {
}

// -----

// expected-error @below {{must end with 'relax.return'}}
relax.func @f(%x: tensor<[1], f32>) {
  %y = relax.relu %x : tensor<[1], f32>
}

// -----

relax.func @f(%x: tensor<[n], f32>) -> tensor<[3], f32> {
  // expected-error @below {{gives tensor<[n], f32>, but @f declares tensor<[3], f32>}}
  relax.return %x : tensor<[n], f32>
}

// -----

relax.func @f(%x: tensor<[n], f32>) {
  %y = relax.dataflow -> tensor<[3], f32> {
    // expected-error @below {{gives tensor<[n], f32>, but its 'relax.dataflow' declares tensor<[3], f32>}}
    relax.output %x : tensor<[n], f32>
  }
  relax.return
}

// -----

relax.func @f(%x: tensor<[n], f32>) {
  // expected-error @below {{must end with 'relax.output'}}
  %y = relax.dataflow -> tensor<[n], f32> {
    relax.return %x : tensor<[n], f32>
  }
  relax.return
}

// -----

relax.func @f() {
  relax.dataflow {
    // expected-error @below {{has effects or control flow; move it out of the 'relax.dataflow'}}
    %m = memref.alloc() : memref<4xf32>
    relax.output
  }
  relax.return
}

// -----

relax.func @f(%a: f32) {
  // expected-error @below {{cannot stand in a graph; put it in a 'tir.func'}}
  %b = arith.addf %a, %a : f32
  relax.return
}

// -----

func.func @f(%x: !relax.tensor<[1], f32>) {
  // expected-error @below {{must stand in a 'relax.func' or a 'relax.dataflow'}}
  %y = relax.relu %x : tensor<[1], f32>
  return
}

// -----

relax.func @f(%x: f32) {
  // expected-error @below {{expected a type such as tensor<[n, 784], f32>, but found 'f32'}}
  %y = relax.relu %x : f32
  relax.return
}

// -----

relax.func @f(%x: f32) {
  // expected-error @below {{'relax.concat' takes only tensors}}
  %y = relax.concat %x axis 0 : f32
  relax.return
}

// -----

// expected-error @below {{expected a type such as tensor<[n, 784], f32>, with the sizes in brackets}}
relax.func @f(%x: tensor<4x784xf32>) {
  relax.return
}

// -----

relax.func @f(%x: tensor<[1], f32>) {
  // expected-error @below {{tir.no_fuze}}
  // expected-note @below {{tir.no_fuse}}
  %y = relax.relu %x {tir.no_fuze} : tensor<[1], f32>
  relax.return
}

// -----

relax.func @f(%x: tensor<[1], f32>) {
  // expected-error @below {{calls @missing, which is not a 'tir.func' of this module}}
  %y = relax.call_tir @missing(%x) : tensor<[1], f32> -> tensor<[1], f32>
  relax.return
}

// -----

tir.func private @two(out %a: buffer<[1], f32>, out %b: buffer<[1], f32>) {
}

relax.func @f() {
  // expected-error @below {{has 1 results, but @two has 2 'out' buffers}}
  %y = relax.call_tir @two() : () -> tensor<[1], f32>
  relax.return
}
