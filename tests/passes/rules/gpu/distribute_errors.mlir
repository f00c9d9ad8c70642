// Each case edits a schedule that works.
// RUN: rm -rf %t && split-file %s %t && cd %t
// DEFINE: %{for} = product.mlir | not tir-opt --tir-pipeline=target=
// DEFINE: %{check} = 2>&1 | FileCheck %s --check-prefix

// RUN: tir-opt product.mlir --tir-pipeline='target=cuda -arch=sm_90a' | FileCheck %s
// CHECK: tir.alloc {{.*}} in shared {tir.scope = "shared", tir.swizzle = 32 : i64} : buffer<[16, 48], f16, [d1 floordiv 16, d0, d1 mod 16]>
// CHECK-NEXT: tir.block "C.factor" {{.*}}tir.zero_fill = [16, 40]
// CHECK: tir.block "C" {{.*}}"matrix"

// RUN: cat %{for}opencl %{check}=TARGET
// RUN: cat %{for}'cuda -tensor-cores=false' %{check}=TARGET
// TARGET: error: tensor cores cannot run block "C": the target has no tensor cores

// RUN: sed 's/"mma"/"wgmma"/' %{for}'cuda -arch=sm_90' %{check}=WGMMA
// WGMMA: error: tensor cores cannot run block "C": only 'cuda -arch=sm_90a' has wgmma

// RUN: sed 's/f16/f32/g; s/arith.extf \(%.\) : f32 to f32/arith.negf \1 : f32/' %{for}cuda %{check}=TF32
// TF32: error: tensor cores cannot run block "C": its factors are f32, which tensor cores round; allow that with -tf32=true

// RUN: sed 's|// more|transform.tir.distribute %b [j 40 by 1]|' %{for}cuda %{check}=THREADS
// THREADS: error: tensor cores cannot run block "C": the threads of its group are no multiple of its own

// RUN: sed '/cache_write/d' %{for}cuda %{check}=SUMS
// SUMS: error: tensor cores cannot run block "C": its sums are not in registers; give it a cache_write

// RUN: sed 's/"mma"/"wgmma"/; /%b = /d; /set_scope/d' %{for}'cuda -arch=sm_90a' %{check}=RIGHT
// RIGHT: error: tensor cores cannot run block "C": its right factor is no tile in shared memory

// RUN: sed 's|// more|transform.tir.pipeline %k by 2 with_loader|' %{for}cuda %{check}=LOADER
// RUN: sed 's/"shared"/"registers"/' %{for}cuda %{check}=REGISTERS
// LOADER: error: loop {{.*}} asks for a loader, but only 'cuda -arch=sm_90a' has TMA
// REGISTERS: error: {{.*}} cannot be in registers: all blocks must give each of its elements to the same thread

// RUN: sed 's/k by 16/k by 64/' product.mlir | not tir-compile - --target='cuda -shared-bytes=4096' -o a.so %{check}=ROOM
// ROOM: error: each group of this launch needs {{.*}} bytes of shared memory, but the target allows 4096

// Marks that were written by hand.
// RUN: tir-opt product.mlir --tir-apply-schedule --tir-set-target=target=cuda -o marked.mlir
// DEFINE: %{marked} = marked.mlir | not tir-opt --tir-distribute %{check}
// RUN: sed 's/\[1, 4, 2]/[1, 4]/' %{marked}=SHORT
// SHORT: error: annotation 'tir.threads' on block "C" is wrong: each digit needs an axis, a count and a stride
// RUN: sed 's/\[1, 4, 2]/[3, 4, 2]/' %{marked}=AXIS
// AXIS: error: annotation 'tir.threads' on block "C" is wrong: there is no axis number 3
// RUN: sed 's/\[1, 4, 2]/[0, 4, 2]/' %{marked}=OVERLAP
// OVERLAP: error: annotation 'tir.threads' on block "C" is wrong: along 'i' the stride 2 must be a multiple of 8
// RUN: sed 's/\[1, 4, 2]/[1, 4, 1]/' %{marked}=LANES
// LANES: error: tensor cores cannot run block "C": warps may share the rows

// A pipeline with nothing to copy is no error.
// RUN: sed '/set_scope/d; s/\[] using "mma"/[j 40 by 1]/; s|// more|transform.tir.pipeline %k by 2|' product.mlir \
// RUN:   | tir-opt --tir-pipeline=target=cuda --remarks=caches %{check}=IDLE
// IDLE: remark: {{.*}}no pipeline: no block of the loop fills shared memory

//--- product.mlir
tir.func @product(%a: buffer<[m, 64], f16>, %b: buffer<[64, 40], f16>, out %c: buffer<[m, 40], f32>) {
  tir.block "C.init" spatial(i < m, j < 40) into %c[i, j] : buffer<[m, 40], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "C" spatial(i < m, j < 40) reduce(k < 64) add into %c[i, j] : buffer<[m, 40], f32> {
    %x = tir.load %a[i, k] : buffer<[m, 64], f16>
    %y = tir.load %b[k, j] : buffer<[64, 40], f16>
    %left = arith.extf %x : f16 to f32
    %right = arith.extf %y : f16 to f32
    %p = arith.mulf %left, %right : f32
    tir.yield %p : f32
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %c = transform.tir.find_block "C"
    %init = transform.tir.find_block "C.init"
    %i, %k = transform.tir.tile %c [i by 64, k by 16]
    transform.tir.compute_at %init, %i
    %store = transform.tir.cache_write %c at %i
    %b = transform.tir.cache_factor %c, 1
    transform.tir.set_scope %b to "shared"
    transform.tir.distribute %c [] using "mma"
    // more
    transform.tir.bind %i to "block.x"
    transform.yield
  }
}
