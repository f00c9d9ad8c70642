// RUN: tir-opt %s --tir-to-upstream --split-input-file --verify-diagnostics

// expected-error @below {{this 'tir.func' has no memory plan; run --tir-plan-memory first}}
tir.func @unplanned(out %y: buffer<[1], f32>) {}

// -----

tir.func @late_alloc(out %y: buffer<[1], f32>) workspace(0) scratch(0) {
  // expected-error @below {{this 'tir.alloc' has no memory plan; run --tir-plan-memory first}}
  %t = tir.alloc : buffer<[1], f32>
}

// -----

// expected-error @below {{a graph cannot be lowered yet; run --relax-bufferize first}}
relax.func @graph(%x: tensor<[1], f32>) -> tensor<[1], f32> {
  relax.return %x : tensor<[1], f32>
}

// -----

// expected-error @below {{'func.func' cannot be compiled}}
func.func @foreign() { return }

// -----

tir.func @large_stack(out %y: buffer<[1], f32>) workspace(0) scratch(0) {
  // expected-error @below {{a buffer on the stack may have at most 262144 bytes}}
  %t = tir.alloc in stack : buffer<[100000], f32>
}

// -----

// expected-error @below {{'tir.manifest' must be a dictionary}}
module attributes {tir.manifest = 1} {}

// -----

// expected-error @below {{'tir.manifest' lacks a valid 'offset'}}
module attributes {tir.manifest = {functions = [], constants = [
  {value = dense<1.0> : tensor<1xf32>, type = f32, offset = -64, bytes = 4}]}} {}

// -----

// expected-error @below {{'tir.manifest' has a constant of the wrong size at 0}}
module attributes {tir.manifest = {functions = [], constants = [
  {value = dense<1.0> : tensor<1xf32>, type = f32, offset = 0, bytes = 8}]}} {}

// -----

// expected-error @below {{'tir.manifest' has other constants than 'tir_weights' has room for}}
module attributes {tir.manifest = {functions = [], constants = []}} {
  memref.global "private" constant @tir_weights : memref<4xi8>
}

// -----

// expected-error @below {{'tir.manifest' describes 'f' with arguments and symbols that do not fit together}}
module attributes {tir.manifest = {constants = [], functions = [{
  name = "f", entry = "e", symbols = #tir.exprs<[]>, inputs = [], outputs = [], kernel_calls = [],
  workspace = #tir.expr<n>, scratch = #tir.expr<0>}]}} {}

// -----

// expected-error @below {{'tir.manifest' describes 'f' with other arguments than 'e' has}}
module attributes {tir.manifest = {constants = [], functions = [{
  name = "f", entry = "e", symbols = #tir.exprs<[]>, inputs = [], outputs = [], kernel_calls = [],
  workspace = #tir.expr<0>, scratch = #tir.expr<0>}]}} {
  func.func @e() { return }
}
