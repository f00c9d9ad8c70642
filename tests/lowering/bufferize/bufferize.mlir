// RUN: tir-opt %s --split-input-file --relax-legalize --relax-bufferize > %t
// RUN: FileCheck %s < %t
// RUN: tir-opt %t --split-input-file --relax-bufferize | diff - %t
// RUN: not tir-opt %s --split-input-file --relax-bufferize 2>&1 | FileCheck %s --check-prefix=EARLY

// EARLY: error: 'relax.add' op is not a call of a kernel; run 'relax-legalize' before 'relax-bufferize'

// CHECK-LABEL: tir.func @chain(%x: buffer<[n, 2], f32>, out %output: buffer<[n, 2], f32>) {
// CHECK-NEXT: %[[B:.*]] = tir.constant buffer<[2], f32> = dense<[1.000000e+00, 2.000000e+00]>
// CHECK-NEXT: %[[T:.*]] = tir.alloc : buffer<[n, 2], f32>
// CHECK-NEXT: tir.call @add(%x, %[[B]]) into(%[[T]])
// CHECK-NEXT: tir.call @relu(%[[T]]) into(%output) :
// CHECK-NEXT: }
// EXAMPLE relax-bufferize: --canonicalize --relax-legalize --relax-bufferize
relax.func @chain(%x: tensor<[n, 2], f32>) -> tensor<[n, 2], f32> {
  %out = relax.dataflow -> tensor<[n, 2], f32> {
    %b = relax.constant tensor<[2], f32> = dense<[1.0, 2.0]>
    %a = relax.add %x, %b : tensor<[n, 2], f32>, tensor<[2], f32>
    %dead = relax.exp %a : tensor<[n, 2], f32>
    %r = relax.relu %a {tir.no_fuse} : tensor<[n, 2], f32>
    relax.output %r : tensor<[n, 2], f32>
  }
  relax.return %out : tensor<[n, 2], f32>
}

// -----

// CHECK-LABEL: tir.func private @copies(%output_0: buffer<[i0], f32>, out %output_0_1: buffer<[i0], f32>, out %y: buffer<[i0], f32>, out %output_2: buffer<[i0], f32>, out %output_3: buffer<[], i32>) {
// CHECK-NEXT: %[[C:.*]] = tir.constant
// CHECK-NEXT: tir.call @exp(%output_0) into(%y)
// CHECK-NEXT: tir.call @copy(%output_0) into(%output_0_1)
// CHECK-NEXT: tir.call @copy(%y) into(%output_2)
// CHECK-NEXT: tir.call @copy_1(%[[C]]) into(%output_3)
relax.func private @copies(%output_0: tensor<[i0], f32>) -> (tensor<[i0], f32>, "y": tensor<[i0], f32>, tensor<[i0], f32>, tensor<[], i32>) {
  %c = relax.constant tensor<[], i32> = dense<7>
  %e = relax.exp %output_0 : tensor<[i0], f32>
  relax.return %output_0, %e, %e, %c : tensor<[i0], f32>, tensor<[i0], f32>, tensor<[i0], f32>, tensor<[], i32>
}

// -----

// The kernel writes through a view of the output, and a view of an input is copied out.
// CHECK-NOT: @reshape
// CHECK-LABEL: tir.func @views(
// CHECK-NEXT: %[[X:.*]] = tir.view %x : buffer<[n, m, 6], f32> to buffer<[m * n, 2, 3], f32>
// CHECK-NEXT: %[[Y:.*]] = tir.view %output_0 : buffer<[m * n * 6], f32> to buffer<[m * n, 2, 3], f32>
// CHECK-NEXT: tir.call @exp(%[[X]]) into(%[[Y]])
// CHECK-NEXT: tir.call @copy(%[[X]]) into(%output_1)
relax.func @views(%x: tensor<[n, m, 6], f32>) -> (tensor<[n * m * 6], f32>, tensor<[n * m, 2, 3], f32>) {
  %a = relax.reshape %x to [n * m, 2, 3] : tensor<[n, m, 6], f32>
  %e = relax.exp %a : tensor<[n * m, 2, 3], f32>
  %f = relax.reshape %e to [n * m * 6] : tensor<[n * m, 2, 3], f32>
  relax.return %f, %a : tensor<[n * m * 6], f32>, tensor<[n * m, 2, 3], f32>
}

// -----

// A kernel writes straight into an output only if their sizes are proved to be equal.
// CHECK-LABEL: tir.func @unproved(
// CHECK-NEXT: tir.assert {{n == m \* 4|m \* 4 == n}}
// CHECK-NEXT: tir.alloc
// CHECK-NEXT: tir.call @exp(
// CHECK-NEXT: tir.view
// CHECK-NEXT: tir.call @copy({{.*}}) into(%output)
relax.func @unproved(%x: tensor<[n], f32>, %like: tensor<[m], f32>) -> tensor<[m, 4], f32> {
  %e = relax.exp %x : tensor<[n], f32>
  %r = relax.reshape %e to [m, 4] : tensor<[n], f32>
  relax.return %r : tensor<[m, 4], f32>
}

// -----

// A prefix has the same offsets but fewer elements; a transpose has as many at other offsets.
// CHECK-LABEL: tir.func @not_views(
// CHECK-NEXT: tir.assert 3 <= n, "dimension 0 of the result has the negative size {}{{.*}} values [n - 3]
// CHECK-NEXT: tir.alloc : buffer<[n - 3, 2], f32>
// CHECK-NEXT: tir.call @slice(
// CHECK-NEXT: tir.call @transpose(
relax.func @not_views(%x: tensor<[n, 2], f32>) -> tensor<[2, n - 3], f32> {
  %s = relax.slice %x begins [0, 0] sizes [n - 3, 2] steps [1, 1] : tensor<[n, 2], f32>
  %t = relax.transpose %s axes [1, 0] : tensor<[n - 3, 2], f32>
  relax.return %t : tensor<[2, n - 3], f32>
}
