// RUN: tir-opt %s --split-input-file --verify-diagnostics

relax.func @f(%c: tensor<[2], i1>) {
  // expected-error @below {{must be an i1, or a tensor of exactly one}}
  relax.if %c : tensor<[2], i1> {
    relax.yield
  } else {
    relax.yield
  }
  relax.return
}

// -----

relax.func @f(%c: i1) {
  // expected-error @below {{must end each region with 'relax.yield'}}
  relax.if %c : i1 {
  } else {
    relax.yield
  }
  relax.return
}

// -----

relax.func @f(%c: i1, %a: tensor<[m], f32>, %b: tensor<[n], f32>) {
  %y = relax.if %c : i1 -> tensor<[m], f32> {
    relax.yield %a : tensor<[m], f32>
  } else {
    // expected-error @below {{gives tensor<[n], f32>, but its 'relax.if' declares tensor<[m], f32>}}
    relax.yield %b : tensor<[n], f32>
  }
  relax.return
}

// -----

relax.func @f() {
  // expected-error @below {{would never end; give it a count(...) or a while(...)}}
  relax.loop(%i: shape<[i]>) {
    relax.yield
  }
  relax.return
}

// -----

relax.func @f(%n: i64) {
  // expected-error @below {{must name the iteration's number in its first argument}}
  relax.loop(%i: i64) count(%n : i64) {
    relax.yield
  }
  relax.return
}

// -----

relax.func @f(%n: i64) {
  // expected-error @below {{gives i64, but its body declares f32}}
  %y = relax.loop(%i: shape<[i]>, %x: f32) count(%n : i64) from(%n : i64) -> f32 {
    relax.yield %x : f32
  }
  relax.return
}

// -----

relax.func @f(%n: i64) {
  // expected-error @below {{carries i64, so its results must start with these}}
  relax.loop(%i: shape<[i]>, %x: i64) count(%n : i64) from(%n : i64) {
    relax.yield %x : i64
  }
  relax.return
}

// -----

relax.func @f(%c: i1) {
  relax.loop(%i: shape<[i]>) while(%c : i1) {
    // expected-error @below {{must give the next condition and then a value for each of the 0 results}}
    relax.yield
  }
  relax.return
}

// -----

relax.func @f(%c: i1, %x: f32) {
  relax.loop(%i: shape<[i]>) while(%c : i1) {
    // expected-error @below {{must first give the next condition, an i1 or a tensor of one, but gives f32}}
    relax.yield %x : f32
  }
  relax.return
}

// -----

relax.func @f(%n: i64, %x: tensor<[m], f32>) {
  %y = relax.loop(%i: shape<[i]>, %s: tensor<[m], f32>) count(%n : i64) from(%x : tensor<[m], f32>) -> tensor<[m], f32> {
    %t = relax.concat %s, %s axis 0 : tensor<[m], f32>, tensor<[m], f32>
    // expected-error @below {{gives tensor<[m * 2], f32>, but its 'relax.loop' declares tensor<[m], f32>}}
    relax.yield %t : tensor<[m * 2], f32>
  }
  relax.return
}

// -----

relax.func @f(%n: i64) {
  %y = relax.loop(%i: shape<[i]>) count(%n : i64) -> tensor<[?, ?], i64> {
    %t = relax.iota i using(%i : shape<[i]>)
    // expected-error @below {{cannot stack tensor<[i], i64>}}
    relax.yield %t : tensor<[i], i64>
  }
  relax.return
}

// -----

relax.func @f(%n: i64, %x: tensor<[2], f32>) {
  %y = relax.loop(%i: shape<[i]>) count(%n : i64) -> tensor<[5, 2], f32> {
    // expected-error @below {{stacks up to tensor<[?, 2], f32>, but its 'relax.loop' declares tensor<[5, 2], f32>}}
    relax.yield %x : tensor<[2], f32>
  }
  relax.return
}
