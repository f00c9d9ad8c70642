// RUN: tir-opt %s --split-input-file --verify-diagnostics | FileCheck %s

// CHECK: tir.constant buffer<[3], f64> = dense<[0x7FF0000000000000, 0x7FF8000000000000, 0.30000000000000004]>
// CHECK: tir.constant buffer<[1000, 1000], i8> = dense<-3>
// CHECK: tir.constant buffer<[0, 2], f32> = dense<>
tir.func @values() {
  %a = tir.constant buffer<[3], f64> = dense<[0x7FF0000000000000, 0x7FF8000000000000, 0.30000000000000004]>
  %b = tir.constant buffer<[1000, 1000], i8> = dense<-3>
  %c = tir.constant buffer<[0, 2], f32> = dense<>
}

// -----

tir.func @symbolic(%x: buffer<[n], f32>) {
  // expected-error @+1 {{needs a shape of fixed sizes, but has [n]}}
  %a = tir.constant buffer<[n], f32> = dense<1.0>
}

// -----

tir.func @splat() {
  // expected-error @+1 {{repeats one value over 4000000000000 bytes, past the limit}}
  %a = tir.constant buffer<[1000000, 1000000], f32> = dense<1.0>
}

// -----

tir.func @kind() {
  // expected-error @+1 {{needs a value written 'dense<...>' or '#tir.weights<...>'}}
  %a = tir.constant buffer<[2], f32> = [1.0, 2.0]
}

// -----

tir.func @size() {
  // expected-error @+1 {{needs 400 bytes for [100] of 'f32', but its weights have 160}}
  %a = tir.constant buffer<[100], f32> = #tir.weights<"w", offset = 64, bytes = 160, hash = 1>
}

// -----

tir.func @offset() {
  // expected-error @+1 {{has weights at offset 65, which is not a positive multiple of 64}}
  %a = tir.constant buffer<[40], f32> = #tir.weights<"w", offset = 65, bytes = 160, hash = 1>
}

// -----

tir.func @unsaved() {
  // expected-error @+1 {{has weights that were never saved}}
  %a = tir.constant buffer<[40], f32> = #tir.weights<"", offset = 0, bytes = 160, hash = 1>
}
