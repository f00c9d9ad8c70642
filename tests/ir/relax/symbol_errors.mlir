// RUN: tir-opt %s --split-input-file --verify-diagnostics

relax.func @f(%x: tensor<[?], f32>) {
  // expected-error @below {{uses the size k, which nothing binds; if it is new, add 'binds [k]'}}
  %y = relax.match_cast %x : tensor<[?], f32> to tensor<[k], f32>
  relax.return
}

// -----

// expected-note @below {{first bound here}}
relax.func @f(%x: tensor<[?, n], f32>) {
  // expected-error @below {{binds n, which is already bound; choose another name}}
  %y = relax.match_cast %x binds [n] : tensor<[?, n], f32> to tensor<[n, ?], f32>
  relax.return
}

// -----

relax.func @f(%x: tensor<[?], f32>) {
  // expected-error @below {{cannot bind k: it must be a name that stands alone as a size of tensor<[k * 2], f32>}}
  %y = relax.match_cast %x binds [k] : tensor<[?], f32> to tensor<[k * 2], f32>
  relax.return
}

// -----

relax.func @f(%x: tensor<[3, 4], f32>) {
  // expected-error @below {{cannot hold: a tensor<[3, 4], f32> is never a tensor<[k, k], f32>}}
  %y = relax.match_cast %x binds [k] : tensor<[3, 4], f32> to tensor<[k, k], f32>
  relax.return
}

// -----

relax.func @f(%x: tensor<*, f32>) {
  // expected-error @below {{cannot hold: a tensor<*, f32> is never a tensor<[2], i32>}}
  %y = relax.match_cast %x : tensor<*, f32> to tensor<[2], i32>
  relax.return
}

// -----

relax.func @f(%x: tensor<[?], f32>) {
  // expected-error @below {{uses the size k where it is not bound}}
  %early = relax.iota k
  // expected-note @below {{bound here}}
  %y = relax.match_cast %x binds [k] : tensor<[?], f32> to tensor<[k], f32>
  relax.return
}

// -----

relax.func @f(%x: tensor<[?], f32>) {
  // expected-note @below {{bound here}}
  %y = relax.match_cast %x binds [k] : tensor<[?], f32> to tensor<[k], f32>
  // expected-error @below {{no operand's type has it, so nothing keeps the op below its binder; add a shape value that has it, as in using(%s : shape<[k]>)}}
  %untied = relax.iota k
  relax.return
}

// -----

// expected-error @below {{lets the size k escape, which is bound inside it; write ? for it}}
relax.func @f(%x: tensor<[?], f32>) -> tensor<[k], f32> {
  // expected-note @below {{bound here}}
  %y = relax.match_cast %x binds [k] : tensor<[?], f32> to tensor<[k], f32>
  relax.return %y : tensor<[k], f32>
}

// -----

relax.func @f(%c: i1, %x: tensor<[?], f32>) {
  relax.if %c : i1 {
    // expected-note @below {{bound here}}
    %y = relax.match_cast %x binds [k] : tensor<[?], f32> to tensor<[k], f32>
    relax.yield
  } else {
    // expected-error @below {{uses the size k where it is not bound}}
    %y = relax.match_cast %x : tensor<[?], f32> to tensor<[k], f32>
    relax.yield
  }
  relax.return
}

// -----

relax.func @f(%x: tensor<[?], f32>) {
  // expected-error @below {{needs a tensor of exact shape, but is given tensor<[?], f32>; name its sizes with 'relax.match_cast' first}}
  %y = relax.relu %x : tensor<[?], f32>
  relax.return
}

// -----

relax.func @f(%x: any) {
  // expected-error @below {{'relax.concat' needs a tensor of exact shape, but is given any}}
  %y = relax.concat %x axis 0 : any
  relax.return
}

// -----

relax.func @f(%x: tensor<*, f32>) {
  // expected-error @below {{'relax.shape_of' takes a tensor of known rank, but is given tensor<*, f32>}}
  %s = relax.shape_of %x : tensor<*, f32>
  relax.return
}

// -----

relax.func @f(%x: tensor<[n], i64>) {
  // expected-error @below {{'relax.to_shape' takes a vector of i64 with a fixed length of at most 16}}
  %s = relax.to_shape %x : tensor<[n], i64>
  relax.return
}

// -----

relax.func @f(%x: any) {
  // expected-error @below {{'relax.to_tensor' takes a shape or a scalar, but is given any}}
  %s = relax.to_tensor %x : any
  relax.return
}

// -----

relax.func @f(%x: tensor<[1], f32>) {
  // expected-error @below {{'relax.to_scalar' takes a tensor of shape [], but is given tensor<[1], f32>}}
  %s = relax.to_scalar %x : tensor<[1], f32>
  relax.return
}

// -----

relax.func @f(%x: f32) {
  // expected-error @below {{'relax.get' takes a tuple, but is given f32}}
  %s = relax.get %x[0] : f32
  relax.return
}

// -----

relax.func @f(%x: tuple<f32>) {
  // expected-error @below {{cannot take field 1 of a tuple of 1; fields count from 0}}
  %s = relax.get %x[1] : tuple<f32>
  relax.return
}

// -----

relax.func @f() {
  // expected-error @below {{has a negative size}}
  %s = relax.shape [-1]
  relax.return
}

// -----

// expected-error @below {{a shape has at most 16 sizes}}
relax.func @f(%s: shape<[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]>) {
  relax.return
}

// -----

// expected-error @below {{is too large; the limit is 2^48 bytes}}
relax.func @f(%x: tensor<[?, 16777216, 16777216], f32>) {
  relax.return
}
