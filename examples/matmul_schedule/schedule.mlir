// A schedule for matmul.mlir, which docs/tutorials/schedule.md explains.

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // 64 suits AVX-512, and 16 suits AVX2.
    %columns = transform.tir.knob "columns" = 64 of [16, 32, 64]

    %c = transform.tir.find_block "C"
    %j, %i, %k = transform.tir.tile %c [j by %columns, i by 6, k by 1]
    transform.tir.vectorize %c along j by 16
    transform.tir.parallel %j

    %init = transform.tir.find_block "C.init"
    transform.tir.compute_at %init, %i
    %store = transform.tir.cache_write %c at %i
    transform.tir.vectorize %init along j by 16
    transform.tir.vectorize %store along j by 16

    %panel = transform.tir.cache_read %c of "b" at %j
    %row = transform.tir.tile %panel [k by 1]
    transform.tir.vectorize %panel along j by 16

    %k_in = transform.tir.split %k by 4
    transform.tir.unroll %k_in
    transform.yield
  }
}
