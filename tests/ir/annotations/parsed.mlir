// Each kind of error, arriving as text.
// RUN: tir-opt %s --split-input-file --verify-diagnostics

tir.func @f(%x: f32, out %c: buffer<[8], f32>) {
  // expected-error @below {{annotation 'tir.write_cache_levels' on block "C" must be a list of integers, but is the string "[1, 2]"}}
  // expected-note @below {{remove the quotes: [1, 2]}}
  tir.block "C" spatial(i < 8) into %c[i] : buffer<[8], f32> attributes {tir.write_cache_levels = "[1, 2]"} {
    tir.yield %x : f32
  }
}

// -----

tir.func @f(%x: f32, out %c: buffer<[8], f32>) {
  // expected-error @below {{annotation 'tir.write_cache_levels' on block "C" must be a list of integers, but is the integer 2}}
  // expected-note @below {{write it as a list: [2]}}
  tir.block "C" spatial(i < 8) into %c[i] : buffer<[8], f32> attributes {tir.write_cache_levels = 2} {
    tir.yield %x : f32
  }
}

// -----

tir.func @f(%x: f32, out %c: buffer<[8], f32>) {
  // expected-error @below {{annotation 'tir.write_cache_levels' on block "C" must be a list of integers, but element 1 is the string "2"}}
  // expected-note @below {{remove the quotes: 2}}
  tir.block "C" spatial(i < 8) into %c[i] : buffer<[8], f32> attributes {tir.write_cache_levels = [1, "2"]} {
    tir.yield %x : f32
  }
}

// -----

tir.func @f(%x: f32, out %c: buffer<[8], f32>) {
  // expected-error @below {{annotation 'tir.write_cache_levels' on block "C" must be a list of integers from 0 to 3, but element 1 is the integer 4}}
  tir.block "C" spatial(i < 8) into %c[i] : buffer<[8], f32> attributes {tir.write_cache_levels = [1, 4]} {
    tir.yield %x : f32
  }
}

// -----

tir.func @f(%x: f32, out %c: buffer<[8], f32>) {
  // expected-error @below {{must be an integer, but is given no value}}
  tir.block "C" spatial(i < 8) into %c[i] : buffer<[8], f32> attributes {tir.unroll} {
    tir.yield %x : f32
  }
}

// -----

tir.func @f(%x: f32, out %c: buffer<[8], f32>) {
  // expected-error @below {{annotation 'tir.no_fuse' belongs on relax operators, but is on block "C"}}
  tir.block "C" spatial(i < 8) into %c[i] : buffer<[8], f32> attributes {tir.no_fuse = true} {
    tir.yield %x : f32
  }
}

// -----

tir.func @f(%x: f32, out %c: buffer<[8], f32>) {
  // expected-error @below {{unknown annotation 'tir.write_cache_level' on block "C"}}
  // expected-note @below {{did you mean 'tir.write_cache_levels'?}}
  tir.block "C" spatial(i < 8) into %c[i] : buffer<[8], f32> attributes {tir.write_cache_level = [1]} {
    tir.yield %x : f32
  }
}

// -----

tir.func @f(%x: f32, out %c: buffer<[8], f32>) {
  // expected-error @below {{unknown annotation 'meta_schedule.write_cache_level'}}
  // expected-note @below {{did you mean 'tir.write_cache_levels'?}}
  tir.block "C" spatial(i < 8) into %c[i] : buffer<[8], f32> attributes {meta_schedule.write_cache_level = [1]} {
    tir.yield %x : f32
  }
}

// -----

tir.func @f(%x: f32, out %c: buffer<[8], f32>) {
  // expected-error @below {{unknown annotation 'colour'}}
  // expected-note @below {{--list-annotations}}
  tir.block "C" spatial(i < 8) into %c[i] : buffer<[8], f32> attributes {colour = "red"} {
    tir.yield %x : f32
  }
}

// -----

tir.func @f(%x: f32, out %c: buffer<[8], f32>) {
  // expected-error @below {{annotation 'tir.unroll' belongs on tir.block or relax operators, but is on loop "j"}}
  tir.for j < 2 attributes {tir.unroll = 2} {
  }
}

// -----

// expected-error @below {{annotation 'tir.layout_free' on argument "x" of @f must be a boolean, but is the integer 1}}
// expected-note @below {{write true or false}}
tir.func @f(%x: buffer<[8], f32> {tir.layout_free = 1}) {
}

// -----

// expected-error @below {{annotation 'tir.layout_free' belongs on function arguments, but is on function @f}}
tir.func @f(%x: buffer<[8], f32>) attributes {tir.layout_free = true} {
}

// -----

relax.func @g(%x: tensor<[8], f32>) -> tensor<[8], f32> {
  // expected-error @below {{annotation 'tir.placement' on 'relax.relu' must be "host" or "device", but is the string "devise"}}
  // expected-note @below {{did you mean "device"?}}
  %y = relax.relu %x {tir.placement = "devise"} : tensor<[8], f32>
  relax.return %y : tensor<[8], f32>
}

// -----

relax.func @g(%x: tensor<[8], f32>) -> tensor<[8], f32> {
  // expected-error @below {{annotation 'tir.no_fuse' belongs on relax operators, but is on 'relax.return'}}
  relax.return {tir.no_fuse = true} %x : tensor<[8], f32>
}

// -----

func.func @foreign(%x: f32) {
  // expected-error @below {{annotation 'tir.unroll' belongs on tir.block or relax operators, but is on 'arith.negf'}}
  %y = arith.negf %x {tir.unroll = 2} : f32
  return
}
