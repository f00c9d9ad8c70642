// RUN: tir-opt %s --relax-deduplicate-kernels | FileCheck %s --implicit-check-not=@renamed --implicit-check-not=@outer_1 --implicit-check-not=@other_size

// CHECK: tir.func private @first(
// EXAMPLE relax-deduplicate-kernels
tir.func private @first(%a: buffer<[n], f32>, %b: buffer<[n], f32>, out %c: buffer<[n], f32>) {
  tir.block "C" spatial(i < n) into %c[i] : buffer<[n], f32> {
    %x = tir.load %a[i] : buffer<[n], f32>
    %y = tir.load %b[i] : buffer<[n], f32>
    %d = arith.subf %x, %y : f32
    tir.yield %d : f32
  }
}

tir.func private @renamed(%p: buffer<[n], f32>, %q: buffer<[n], f32>, out %r: buffer<[n], f32>) {
  tir.block "R" spatial(i < n) into %r[i] : buffer<[n], f32> {
    %x = tir.load %p[i] : buffer<[n], f32>
    %y = tir.load %q[i] : buffer<[n], f32>
    %d = arith.subf %x, %y : f32
    tir.yield %d : f32
  }
}
// END EXAMPLE

tir.func private @other_size(%a: buffer<[m], f32>, %b: buffer<[m], f32>, out %c: buffer<[m], f32>) {
  tir.block "C" spatial(i < m) into %c[i] : buffer<[m], f32> {
    %x = tir.load %a[i] : buffer<[m], f32>
    %y = tir.load %b[i] : buffer<[m], f32>
    %d = arith.subf %x, %y : f32
    tir.yield %d : f32
  }
}

// CHECK: tir.func private @swapped(
tir.func private @swapped(%a: buffer<[n], f32>, %b: buffer<[n], f32>, out %c: buffer<[n], f32>) {
  tir.block "C" spatial(i < n) into %c[i] : buffer<[n], f32> {
    %x = tir.load %a[i] : buffer<[n], f32>
    %y = tir.load %b[i] : buffer<[n], f32>
    %d = arith.subf %y, %x : f32
    tir.yield %d : f32
  }
}

// CHECK: tir.func private @annotated(
tir.func private @annotated(%a: buffer<[n], f32>, %b: buffer<[n], f32>, out %c: buffer<[n], f32>) {
  tir.block "C" spatial(i < n) into %c[i] : buffer<[n], f32> attributes {tir.unroll = 2} {
    %x = tir.load %a[i] : buffer<[n], f32>
    %y = tir.load %b[i] : buffer<[n], f32>
    %d = arith.subf %x, %y : f32
    tir.yield %d : f32
  }
}

// These two are equal once their callees are, and the third is public.
// CHECK: tir.func private @outer(
tir.func private @outer(%a: buffer<[n], f32>, out %c: buffer<[n], f32>) {
  tir.call @first(%a, %a) into(%c) : buffer<[n], f32>, buffer<[n], f32> -> buffer<[n], f32>
}
tir.func private @outer_1(%a: buffer<[n], f32>, out %c: buffer<[n], f32>) {
  tir.call @renamed(%a, %a) into(%c) : buffer<[n], f32>, buffer<[n], f32> -> buffer<[n], f32>
}
// CHECK: tir.func @exported(
// CHECK-NEXT: tir.call @first(
tir.func @exported(%a: buffer<[n], f32>, out %c: buffer<[n], f32>) {
  tir.call @renamed(%a, %a) into(%c) : buffer<[n], f32>, buffer<[n], f32> -> buffer<[n], f32>
}

// CHECK: relax.call_tir @first(
// CHECK: relax.call_tir @outer(
relax.func @main(%x: tensor<[m], f32>) -> tensor<[m], f32> {
  %a = relax.call_tir @renamed(%x, %x) : tensor<[m], f32>, tensor<[m], f32> -> tensor<[m], f32>
  %b = relax.call_tir @outer_1(%a) : tensor<[m], f32> -> tensor<[m], f32>
  relax.return %b : tensor<[m], f32>
}
