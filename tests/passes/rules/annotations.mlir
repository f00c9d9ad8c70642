// Annotations steer the rules, which remove those that they honour.
// DEFINE: %{with} = tir-opt %s --tir-set-target='target=cpu -mcpu=haswell' --tir-annotate
// DEFINE: %{rules} = --tir-apply-rules --tir-warn-unused-annotations 2>&1 | FileCheck %s --implicit-check-not=warning

// RUN: %{with}='block=C key=tir.tile_sizes value=[3,24,1]' %{rules} --check-prefix=TILE
// TILE: tir.alloc origin {{.*}} : buffer<[3, 24], f32>

// RUN: %{with}='block=C key=tir.unroll value=8' %{rules} --check-prefix=UNROLL
// UNROLL: tir.for unrolled {{.*}} < 8 {
// UNROLL-NEXT: tir.block "C"

// RUN: %{with}='block=C key=tir.write_cache_levels value=[2]' %{rules} --check-prefix=WRITE2
// WRITE2: tir.alloc origin {{.*}} : buffer<[6, 16], f32>
// WRITE2-NEXT: tir.block "C.init"

// RUN: %{with}='block=C key=tir.write_cache_levels value=[0,2]' %{rules} --check-prefix=WRITE02
// WRITE02: tir.alloc origin {{.*}} : buffer<[252, 16], f32>
// WRITE02: tir.block "C.init"
// WRITE02: tir.alloc origin {{.*}} : buffer<[6, 16], f32>
// WRITE02-NEXT: tir.block "C.load"
// WRITE02: tir.block "C"
// WRITE02: tir.block "C.store_1"
// WRITE02: tir.block "C.store"

// RUN: %{with}='block=C key=tir.read_cache_levels value=[0]' %{rules} --check-prefix=READ
// READ: tir.for parallel
// READ: %[[B:.*]] = tir.alloc origin {{.*}} : buffer<[128, 16], f32
// READ: %[[A:.*]] = tir.alloc origin {{.*}} : buffer<[252, 128], f32>
// READ: tir.block "C" {{.*}} add
// READ-NEXT: tir.load %[[A]][i, k]
// READ-NEXT: tir.load %[[B]][k, j]

// RUN: %{with}='block=C key=tir.rule value=fallback' %{rules} --check-prefix=FALLBACK
// FALLBACK: tir.block "C" spatial({{.*}}) reduce(k < 128) add into %c

// RUN: not %{with}='block=C key=tir.rule value=elementwise' %{rules} --check-prefix=UNSUITED
// UNSUITED: error: annotation 'tir.rule' on block "C" names the rule 'elementwise', but it has a reducing axis

// RUN: not %{with}='block=C key=tir.rule value=gemm' %{rules} --check-prefix=UNKNOWN
// UNKNOWN: error: annotation 'tir.rule' on block "C" names the unknown rule 'gemm'; the rules are contraction, elementwise, fallback, gpu.attention, {{.*}}, reduction

// RUN: %{with}='block=C key=tir.tile_sizes value=[4,16]' %{rules} --check-prefix=COUNT
// COUNT: warning: annotation 'tir.tile_sizes' on block "C" is ignored: it has 2 sizes for 3 axes

// RUN: %{with}='block=C.init key=tir.unroll value=2' %{rules} --check-prefix=UNUSED
// UNUSED: warning: annotation 'tir.unroll' on block "C.init"

tir.func @product(%a: buffer<[600, 128], f32>, %b: buffer<[128, 32], f32>, out %c: buffer<[600, 32], f32>) {
  tir.block "C.init" spatial(i < 600, j < 32) into %c[i, j] : buffer<[600, 32], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "C" spatial(i < 600, j < 32) reduce(k < 128) add into %c[i, j] : buffer<[600, 32], f32> {
    %x = tir.load %a[i, k] : buffer<[600, 128], f32>
    %y = tir.load %b[k, j] : buffer<[128, 32], f32>
    %p = arith.mulf %x, %y : f32
    tir.yield %p : f32
  }
}
