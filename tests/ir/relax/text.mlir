// Printing and parsing is a fixed point, also through the generic form and bytecode.
// RUN: tir-opt %s -o %t && FileCheck %s < %t
// RUN: tir-opt %t | diff %t -
// RUN: tir-opt %s --mlir-print-op-generic | tir-opt | diff %t -
// RUN: tir-opt %s --emit-bytecode | tir-opt | diff %t -

// CHECK-LABEL: relax.func @main(%x: tensor<[n, 784], f32>, %w: tensor<[784, 128], f32>) -> tensor<[n * 128], f32> {
// CHECK-NEXT: relax.dataflow -> tensor<[n * 128], f32> {
// CHECK-NEXT: relax.matmul %x, %w : tensor<[n, 784], f32>, tensor<[784, 128], f32>
relax.func @main(%x: tensor<[n, 784], f32>, %w: tensor<[784, 128], f32>) -> tensor<[n * 128], f32> {
  %out = relax.dataflow -> tensor<[n * 128], f32> {
    %h = relax.matmul %x, %w : tensor<[n, 784], f32>, tensor<[784, 128], f32>
    %r = relax.relu %h : tensor<[n, 128], f32>
    %f = relax.reshape %r to [n * 128] : tensor<[n, 128], f32>
    relax.output %f : tensor<[n * 128], f32>
  }
  relax.return %out : tensor<[n * 128], f32>
}

// CHECK-LABEL: relax.func private @"a/b.c"
// CHECK-SAME: %in_0 "in:0": tensor<["batch size"], i8>
// CHECK-SAME: "in.0": tensor<[m * 4], f64> {tir.layout_free}
// CHECK-SAME: -> ("out \22quoted\22": tensor<["batch size"], i8>, tensor<[m * 4], f64>) sizes(m) {
relax.func private @"a/b.c"(%a "in:0": tensor<["batch size"], i8>,
                            %b "in.0": !relax.tensor<[4 * m], f64> {tir.layout_free})
    -> ("out \"quoted\"": tensor<["batch size"], i8>, tensor<[m * 4], f64>) sizes(m) {
  relax.return %a, %b : tensor<["batch size"], i8>, tensor<[m * 4], f64>
}

// CHECK-LABEL: relax.func @constants() {
// CHECK-NEXT: tensor<[3], f32> = dense<[0x7FC00000, 0x7F800000, 0xFF800000]>
// CHECK-NEXT: tensor<[], f64> = dense<0.30000000000000004>
// CHECK-NEXT: tensor<[2], i64> = dense<[9007199254740993, -9223372036854775808]>
// CHECK-NEXT: tensor<[0, 3], f32> = dense<>
relax.func @constants() {
  %a = relax.constant tensor<[3], f32> = dense<[0x7FC00000, 0x7F800000, 0xFF800000]>
  %b = relax.constant tensor<[], f64> = dense<0.30000000000000004>
  %c = relax.constant tensor<[2], i64> = dense<[9007199254740993, -9223372036854775808]>
  %d = relax.constant tensor<[0, 3], f32> = dense<>
  relax.return
}

// CHECK-LABEL: relax.func @attributes
// CHECK-NEXT: relax.conv %x, %w strides [2, 1] pads [0, 1, 2, 3] dilations [1, 2] groups 2 {tir.unroll = 4 : i64} :
// CHECK-NEXT: relax.avg_pool %x window [2, 3] strides [2, 2] pads [0, 0, 1, 1] dilations [1, 1] ceil_mode count_include_pad :
// CHECK-NEXT: relax.batch_norm %x, %c, %c, %c, %c epsilon 1.000000e-05 :
// CHECK-NEXT: relax.mean %x axes [2, -1] keep_dims :
// CHECK-NEXT: relax.softmax %x axis -1 :
// CHECK-NEXT: relax.cast %c to i32 :
// CHECK-NEXT: relax.slice %c begins [3] sizes [2] steps [-2] :
// CHECK-NEXT: relax.pad %c before [n] after [-1] value(0xFF800000 : f32) :
// CHECK-NEXT: relax.concat %c, %c axis 0 :
relax.func @attributes(%x: tensor<[n, 4, 9, 9], f32>, %w: tensor<[6, 2, 3, 3], f32>, %c: tensor<[4], f32>) {
  %0 = relax.conv %x, %w strides [2, 1] pads [0, 1, 2, 3] dilations [1, 2] groups 2 {tir.unroll = 4}
      : tensor<[n, 4, 9, 9], f32>, tensor<[6, 2, 3, 3], f32>
  %1 = relax.avg_pool %x window [2, 3] strides [2, 2] pads [0, 0, 1, 1] dilations [1, 1] ceil_mode count_include_pad
      : tensor<[n, 4, 9, 9], f32>
  %2 = relax.batch_norm %x, %c, %c, %c, %c epsilon 1.0e-5
      : tensor<[n, 4, 9, 9], f32>, tensor<[4], f32>, tensor<[4], f32>, tensor<[4], f32>, tensor<[4], f32>
  %3 = relax.mean %x axes [2, -1] keep_dims : tensor<[n, 4, 9, 9], f32>
  %4 = relax.softmax %x axis -1 : tensor<[n, 4, 9, 9], f32>
  %5 = relax.cast %c to i32 : tensor<[4], f32>
  %6 = relax.slice %c begins [3] sizes [2] steps [-2] : tensor<[4], f32>
  %7 = relax.pad %c before [n] after [-1] value(0xFF800000 : f32) : tensor<[4], f32>
  %8 = relax.concat %c, %c axis 0 : tensor<[4], f32>, tensor<[4], f32>
  relax.return
}

tir.func private @scale(%x: buffer<[n * 4], f32>, %by: f32, out %y: buffer<[n * 4], f32>) sizes(n) {
}

// CHECK-LABEL: relax.func @call
// CHECK-NEXT: relax.call_tir @scale(%x, %by) sizes(3) : tensor<[12], f32>, f32 -> tensor<[12], f32>
relax.func @call(%x: tensor<[12], f32>, %by: f32) -> tensor<[12], f32> {
  %y = relax.call_tir @scale(%x, %by) sizes(3) : tensor<[12], f32>, f32 -> tensor<[12], f32>
  relax.return %y : tensor<[12], f32>
}
