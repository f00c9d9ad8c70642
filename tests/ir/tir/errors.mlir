// RUN: tir-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{a size that is known only at run time has a name; write 'n' for '?'}}
tir.func @f(%x: buffer<[?, 4], f32>) {
}

// -----

// expected-error @+1 {{the shape [4, -1] has a negative size}}
tir.func @f(%x: buffer<[4, -1], f32>) {
}

// -----

// expected-error @+1 {{elements cannot be 'f80'}}
tir.func @f(%x: buffer<[4], f80>) {
}

// -----

// expected-error @+1 {{a divisor must be at least 1, but this one is 0}}
tir.func @f(%x: buffer<[n floordiv 0], f32>) {
}

// -----

// expected-error @+1 {{this expression overflows 64 bits}}
tir.func @f(%x: buffer<[4294967296 * 4294967296], f32>) {
}

// -----

// expected-error @+1 {{this number does not fit in 64 bits}}
tir.func @f(%x: buffer<[99999999999999999999], f32>) {
}

// -----

// expected-error @+1 {{is too large; the limit is 2^48 bytes}}
tir.func @f(%x: buffer<[1000000, 1000000, 1000000], f32>) {
}

// -----

// expected-error @+1 {{a shape has at most 16 dimensions, but this has 17}}
tir.func @f(%x: buffer<[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1], f32>) {
}

// -----

// expected-error @+1 {{a layout names each dimension from d0 up once}}
tir.func @f(%x: buffer<[4, 4], f32, [d0, d1 floordiv 2]>) {
}

// -----

// expected-error @+1 {{the layout [d0] is for 1 dimensions, but the shape [4, 4] has 2}}
tir.func @f(%x: buffer<[4, 4], f32, [d0]>) {
}

// -----

// expected-error @+1 {{argument 'x' is 'tensor<4xf32>', but must be a buffer}}
tir.func @f(%x: tensor<4xf32>) {
}

// -----

// expected-error @+1 {{an input follows an 'out' argument}}
tir.func @f(out %y: buffer<[n], f32>, %x: buffer<[n], f32>) {
}

// -----

// expected-error @+1 {{has two inputs named 'x'}}
tir.func @f(%x: buffer<[n], f32>, %z "x": buffer<[n], f32>) {
}

// -----

// expected-note @+2 {{needs 'sizes(n)' after the function's arguments}}
// expected-error @+1 {{uses 'n', which nothing binds here}}
tir.func @f(%x: buffer<[n * 4], f32>) {
}

// -----

// expected-error @+1 {{lists n in sizes(...), which takes each name that no input binds, once}}
tir.func @f(%x: buffer<[n], f32>) sizes(n) {
}

// -----

tir.func @f(%x: buffer<[n], f32>, out %y: buffer<[n], f32>) {
  tir.block "y" spatial(i < n) into %y[i] : buffer<[n], f32> {
    // expected-note @+2 {{the names here are [n, i]}}
    // expected-error @+1 {{uses 'j', which nothing binds here}}
    %v = tir.load %x[j] : buffer<[n], f32>
    tir.yield %v : f32
  }
}

// -----

tir.func @f(%x: buffer<[n], f32>, out %y: buffer<[n], f32>) {
  tir.for i < 2 {
  // expected-error @+1 {{binds 'i', which already names a size, loop or axis here}}
  tir.block "y" spatial(i < n) into %y[i] : buffer<[n], f32> {
    %v = tir.load %x[i] : buffer<[n], f32>
    tir.yield %v : f32
  }
  }
}

// -----

tir.func @f(%x: buffer<[n], f32>, out %y: buffer<[n], f32>) {
  // expected-error @+1 {{writes to the input 'x'; mark that argument 'out'}}
  tir.block "y" spatial(i < n) into %x[i] : buffer<[n], f32> {
    %v = tir.load %x[i] : buffer<[n], f32>
    tir.yield %v : f32
  }
}

// -----

tir.func @f(%x: buffer<[n], f32>, out %y: buffer<[n], f32>) {
  // expected-error @+1 {{reduces, so it needs add, mul, max or min before 'into'}}
  tir.block "y" spatial(i < n) reduce(k < 2) into %y[i] : buffer<[n], f32> {
    %v = tir.load %x[i] : buffer<[n], f32>
    tir.yield %v : f32
  }
}

// -----

tir.func @f(%x: buffer<[n], f32>, out %y: buffer<[n], f32>) {
  // expected-error @+1 {{writes at [i], which uses 'i'; make that axis spatial}}
  tir.block "y" reduce(i < n) add into %y[i] : buffer<[n], f32> {
    %v = tir.load %x[i] : buffer<[n], f32>
    tir.yield %v : f32
  }
}

// -----

tir.func @f(%x: buffer<[n], f32>, out %y: buffer<[n], f32>) {
  // expected-error @+1 {{needs 1 indices for buffer<[n], f32>, but has [i, 0]}}
  tir.block "y" spatial(i < n) into %y[i, 0] : buffer<[n], f32> {
    %v = tir.load %x[i] : buffer<[n], f32>
    tir.yield %v : f32
  }
}

// -----

tir.func @f(%x: buffer<[n], f32>, out %y: buffer<[n], f32>) {
  // expected-error @+1 {{must name one of its own axes in vector(AXIS, LANES)}}
  tir.block "y" spatial(i < n) vector(j, 4) into %y[i] : buffer<[n], f32> {
    %v = tir.load %x[i] : buffer<[n], f32>
    tir.yield %v : f32
  }
}

// -----

tir.func @f(%x: buffer<[n], f32>, out %y: buffer<[n], f32>) {
  // expected-error @+1 {{has 3 lanes, but needs a power of two up to 64}}
  tir.block "y" spatial(i < n) vector(i, 3) into %y[i] : buffer<[n], f32> {
    %v = tir.load %x[i] : buffer<[n], f32>
    tir.yield %v : f32
  }
}

// -----

tir.func @f(%x: buffer<[n], f32>, out %y: buffer<[n], f32>) {
  // expected-error @+1 {{must end with a tir.yield of 'f32'}}
  tir.block "y" spatial(i < n) into %y[i] : buffer<[n], f32> {
    %v = tir.index i
    tir.yield %v : i64
  }
}

// -----

tir.func @f(%x: buffer<[n], f32>, out %y: buffer<[n], f32>) {
  // expected-error @+1 {{must stand inside a tir.block}}
  %v = tir.load %x[0] : buffer<[n], f32>
}

// -----

tir.func @f(%x: buffer<[n], f32>, out %y: buffer<[n], f32>) {
  // expected-error @+1 {{cannot stand in a tir.func}}
  %v = memref.alloc() : memref<4xf32>
}

// -----

tir.func @f(%x: buffer<[n], f32>, out %y: buffer<[n], f32>) {
  // expected-error @+1 {{computes 'vector<4xf32>', but kernels compute in}}
  %v = arith.constant dense<0.0> : vector<4xf32>
}

// -----

tir.func @f(%x: buffer<[n], f32>, out %y: buffer<[n], f32>) {
  // expected-error @+1 {{a loop starts at 0}}
  tir.for 1 <= i < n {
  }
}

// -----

tir.func @f(%x: buffer<[n], f32>, out %y: buffer<[n], f32>) {
  // expected-error @+1 {{is unrolled, so its extent needs a constant bound of at most 256, but it is n}}
  tir.for unrolled i < n {
  }
}

// -----

tir.func @f(%x: buffer<[n], f32>, out %y: buffer<[n], f32>) {
  // expected-error @+1 {{expected <, <=, ==, >= or >}}
  tir.assert n, "no comparison"
}

// -----

tir.func @f(%x: buffer<[n], f32>, out %y: buffer<[n], f32>) {
  tir.block "y" spatial(i < n) into %y[i] : buffer<[n], f32> {
    // expected-error @+1 {{must end both of its sides with a tir.yield of 'f32'}}
    %v = tir.if i < 2 -> f32 {
      %0 = tir.load %x[i] : buffer<[n], f32>
      tir.yield %0 : f32
    }
    tir.yield %v : f32
  }
}

// -----

tir.func @f(%x: buffer<[n], f32>, out %y: buffer<[n], f32>) {
  // expected-error @+1 {{cannot view buffer<[n], f32> as buffer<[n + 1], f32>}}
  %v = tir.view %x : buffer<[n], f32> to buffer<[n + 1], f32>
}

// -----

tir.func @f(%x: buffer<[n], f32>, out %y: buffer<[n], f32>) {
  // expected-error @+1 {{calls @g, which is no tir.func of this module}}
  tir.call @g(%x) into(%y) : buffer<[n], f32> -> buffer<[n], f32>
}

// -----

tir.func @f(%x: buffer<[n], f32>, out %y: buffer<[n], f32>) {
  // expected-error @+1 {{output 0 shares memory with another argument}}
  tir.call @f(%y) into(%y) : buffer<[n], f32> -> buffer<[n], f32>
}

// -----

tir.func @f(%x: buffer<[n], f32>, out %y: buffer<[n], f32>) {
  tir.for parallel i < 2 {
  // expected-error @+1 {{cannot stand in a parallel loop}}
  tir.call @f(%x) into(%y) : buffer<[n], f32> -> buffer<[n], f32>
  }
}

// -----

// expected-note @+1 {{declared here}}
tir.func private @g(%x: buffer<[k], f32>, out %y: buffer<[k + 1], f32>) {
}
tir.func @f(%x: buffer<[n], f32>, out %y: buffer<[n], f32>) {
  // expected-error @+1 {{the sizes n + 1 and n are not known to be equal}}
  tir.call @g(%x) into(%y) : buffer<[n], f32> -> buffer<[n], f32>
}
