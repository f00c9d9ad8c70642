// The types beyond exact tensors, and the ops on them: printing and parsing is a fixed point, in
// the custom form, the generic form and bytecode.

// RUN: tir-opt %s -o %t.once && FileCheck %s < %t.once
// RUN: tir-opt %t.once | diff %t.once -
// RUN: tir-opt %s --mlir-print-op-generic | tir-opt | diff %t.once -
// RUN: tir-opt %s --emit-bytecode | tir-opt | diff %t.once -

// CHECK: @types(%a: any, %b: tensor<*, f16>, %c: tensor<[?, n], ui8>, %d: shape<[n * 2, ?]>, %e: tuple<>, %f: tuple<f32, tuple<any, shape<[]>>>, %g: i1)
relax.func @types(%a: any, %b: tensor<*, f16>, %c: tensor<[?, n], ui8>, %d: shape<[n + n, ?]>,
                  %e: tuple<>, %f: tuple<f32, tuple<any, shape<[]>>>, %g: i1) {
  relax.return
}

// CHECK-LABEL: @values(
// CHECK: relax.match_cast %{{.*}} binds ["a/b.c", k] : shape<[?, ?]> to shape<["a/b.c", k]>
// CHECK: relax.broadcast_to %{{.*}} to [k] using(%{{.*}} : shape<["a/b.c", k]>) : tensor<[], f32>
// CHECK: relax.get %{{.*}}[1] : tuple<f32, tensor<[k], f32>>
relax.func @values(%v "in:0": tensor<[2], i64>, %by: f32) -> (tensor<[?], f32>, tensor<[1], i64>, f32) {
  %open = relax.to_shape %v : tensor<[2], i64>
  %s = relax.match_cast %open binds ["a/b.c", k] : shape<[?, ?]> to shape<["a/b.c", k]>
  %one = relax.to_tensor %by : f32
  %y = relax.broadcast_to %one to [k] using(%s : shape<["a/b.c", k]>) : tensor<[], f32>
  %t = relax.tuple(%by, %y) : f32, tensor<[k], f32>
  %z = relax.get %t[1] : tuple<f32, tensor<[k], f32>>
  %shape = relax.shape_of %z : tensor<[k], f32>
  %sizes = relax.to_tensor %shape : shape<[k]>
  %back = relax.to_scalar %one : tensor<[], f32>
  relax.return %z, %sizes, %back : tensor<[k], f32>, tensor<[1], i64>, f32
}

// CHECK: relax.extern pure @scale(tensor<[n], f32>, f32) -> tensor<[n], f32>
// CHECK: relax.extern @tick()
// CHECK: relax.func private pure @rows(%x: tensor<[n * 4], f32>) -> tensor<[n, 4], f32> sizes(n)
relax.extern pure @scale(tensor<[n], f32>, f32) -> tensor<[n], f32>
relax.extern @tick()
relax.func private pure @rows(%x: tensor<[n * 4], f32>) -> tensor<[n, 4], f32> sizes(n) {
  %y = relax.reshape %x to [n, 4] : tensor<[n * 4], f32>
  relax.return %y : tensor<[n, 4], f32>
}

// CHECK-LABEL: @calls(
// CHECK: relax.call pure @rows(%{{.*}}) sizes(m * 2) : tensor<[m * 8], f32> -> tensor<[m * 2, 4], f32>
// CHECK: relax.print "say \22hi\22\0A"(%x) : tensor<[m * 8], f32>
// CHECK: relax.assert %ok, "not ok" : i1
relax.func @calls(%x: tensor<[m * 8], f32>, %by: f32, %ok: i1) sizes(m) {
  %y = relax.call_extern pure @scale(%x, %by) : tensor<[m * 8], f32>, f32 -> tensor<[m * 8], f32>
  %z = relax.call pure @rows(%y) sizes(m * 2) : tensor<[m * 8], f32> -> tensor<[m * 2, 4], f32>
  relax.call_extern @tick() : () -> ()
  relax.print "say \"hi\"\n"(%x) : tensor<[m * 8], f32>
  relax.print "nothing"() : ()
  relax.assert %ok, "not ok" : i1
  relax.return
}

// CHECK-LABEL: @control(
// CHECK: relax.if %c : i1 -> tensor<[?], f32> {
// CHECK: relax.loop(%{{.*}}: shape<[i]>, %{{.*}}: tensor<[?], f32>) count(%limit : i64) while(%c : i1) from(%{{.*}} : tensor<[?], f32>) -> tensor<[?], f32>, tensor<[?, m], f32> {
relax.func @control(%c: i1, %limit: i64, %a: tensor<[m], f32>, %b: tensor<[n], f32>) {
  %y = relax.if %c : i1 -> tensor<[?], f32> {
    relax.yield %a : tensor<[m], f32>
  } else {
    relax.yield %b : tensor<[n], f32>
  }
  %last, %all = relax.loop(%i: shape<[i]>, %s: tensor<[?], f32>) count(%limit : i64) while(%c : i1)
      from(%y : tensor<[?], f32>) -> tensor<[?], f32>, tensor<[?, m], f32> {
    relax.yield %c, %b, %a : i1, tensor<[n], f32>, tensor<[m], f32>
  }
  relax.if %c : i1 {
    relax.yield
  } else {
    relax.yield
  }
  relax.return
}

// CHECK-LABEL: @floats(
// CHECK: dense<[0x7FF0000000000000, 0xFFF0000000000000, 0x7FF8000000000000, 0.30000000000000004, -0.000000e+00]>
relax.func @floats() -> tensor<[5], f64> {
  %c = relax.constant tensor<[5], f64> = dense<[0x7FF0000000000000, 0xFFF0000000000000, 0x7FF8000000000000, 0.30000000000000004, -0.0]>
  relax.return %c : tensor<[5], f64>
}
