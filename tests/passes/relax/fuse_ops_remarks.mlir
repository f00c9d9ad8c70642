// RUN: tir-opt %s --relax-fuse-ops=max-blocks=3 --remarks --verify-diagnostics -o /dev/null

tir.func private @looped(%a: buffer<[8], f32>, out %b: buffer<[8], f32>) {
  tir.for i < 8 {
    tir.block "B" spatial(i <= j < i + 1) into %b[j] : buffer<[8], f32> {
      %v = tir.load %a[j] : buffer<[8], f32>
      tir.yield %v : f32
    }
  }
}

relax.func @opaque(%x: tensor<[8], f32>) -> tensor<[8], f32> {
  // expected-remark @+1 {{@exp is not fused with @looped: one of them is opaque}}
  %a = relax.exp %x : tensor<[8], f32>
  %b = relax.call_tir @looped(%a) : tensor<[8], f32> -> tensor<[8], f32>
  relax.return %b : tensor<[8], f32>
}

relax.func @annotated(%x: tensor<[8], f32>) -> tensor<[8], f32> {
  // expected-remark @+1 {{one of them has 'tir.no_fuse'}}
  %a = relax.exp %x : tensor<[8], f32>
  // expected-remark @+1 {{one of them has 'tir.no_fuse'}}
  %b = relax.abs %a {tir.no_fuse} : tensor<[8], f32>
  // expected-remark @+1 {{they differ in 'tir.placement'}}
  %c = relax.exp %b {tir.placement = "host"} : tensor<[8], f32>
  %d = relax.exp %c {tir.placement = "device"} : tensor<[8], f32>
  relax.return %d : tensor<[8], f32>
}

relax.func @long(%x: tensor<[8], f32>) -> tensor<[8], f32> {
  // expected-remark @+1 {{the kernel would have too many blocks}}
  %a = relax.exp %x : tensor<[8], f32>
  %b = relax.exp %a : tensor<[8], f32>
  %c = relax.exp %b : tensor<[8], f32>
  %d = relax.exp %c : tensor<[8], f32>
  relax.return %d : tensor<[8], f32>
}

relax.func @shared(%x: tensor<[8], f32>) -> (tensor<[8], f32>, tensor<[8], f32>) {
  // expected-remark @+1 {{its result has other users}}
  %a = relax.exp %x : tensor<[8], f32>
  %b = relax.abs %a : tensor<[8], f32>
  relax.return %a, %b : tensor<[8], f32>, tensor<[8], f32>
}

relax.func @anchors(%x: tensor<[4, 4], f32>) -> tensor<[4, 4], f32> {
  // expected-remark @+1 {{the reader is a contraction or a pooling}}
  %a = relax.exp %x : tensor<[4, 4], f32>
  // expected-remark @+1 {{each is in a group with a reduction or contraction}}
  %b = relax.matmul %a, %x : tensor<[4, 4], f32>, tensor<[4, 4], f32>
  // expected-remark @+1 {{the reader has another shape, or other indices}}
  %c = relax.matmul %b, %x : tensor<[4, 4], f32>, tensor<[4, 4], f32>
  %d = relax.transpose %c axes [1, 0] : tensor<[4, 4], f32>
  relax.return %d : tensor<[4, 4], f32>
}

relax.func @pooling(%x: tensor<[1, 1, 4, 4], f32>) -> tensor<[9], f32> {
  // expected-remark @+1 {{the reader is a contraction or a pooling}}
  %a = relax.exp %x : tensor<[1, 1, 4, 4], f32>
  // expected-remark @+1 {{one of them is a reshape, which is free as a view}}
  %b = relax.max_pool %a window [2, 2] strides [1, 1] pads [0, 0, 0, 0] dilations [1, 1] : tensor<[1, 1, 4, 4], f32>
  %c = relax.reshape %b to [9] : tensor<[1, 1, 3, 3], f32>
  relax.return %c : tensor<[9], f32>
}

relax.func @constant(%x: tensor<[8], f32>) -> tensor<[8], f32> {
  %w = relax.constant tensor<[8], f32> = dense<2.0>
  // expected-remark @+1 {{it depends on constants alone}}
  %a = relax.sqrt %w : tensor<[8], f32>
  %b = relax.add %x, %a : tensor<[8], f32>, tensor<[8], f32>
  relax.return %b : tensor<[8], f32>
}
