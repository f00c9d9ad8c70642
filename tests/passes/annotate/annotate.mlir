// RUN: tir-opt %s --tir-annotate='key=tir.write_cache_levels value=[1,2]' | FileCheck %s --check-prefix=ALL --implicit-check-not=tir.write_cache_levels
// ALL: "C.init"{{.*}}[1, 2]
// ALL: "C"{{.*}}[1, 2]
// ALL: relax.relu{{.*}}[1, 2]
// ALL: relax.add{{.*}}[1, 2]

// RUN: tir-opt %s --tir-annotate='key=tir.tile_sizes value=[ 4, 8 ] block=C' | FileCheck %s --check-prefix=BLOCK --implicit-check-not=tir.tile_sizes
// BLOCK: "C"{{.*}} {tir.tile_sizes = [4, 8]}

// RUN: tir-opt %s --tir-annotate='key=tir.rule value=index function=f' | FileCheck %s --check-prefix=FUNCTION --implicit-check-not=tir.rule
// FUNCTION: "C.init"{{.*}} {tir.rule = "index"}
// FUNCTION: "C"{{.*}} {tir.rule = "index"}

// RUN: tir-opt %s --tir-annotate='key=tir.placement value=host op=relax.add' | FileCheck %s --check-prefix=OP --implicit-check-not=tir.placement
// OP: relax.add{{.*}} {tir.placement = "host"}

// RUN: tir-opt %s --tir-annotate='key=tir.no_fuse op=relax.relu' | FileCheck %s --check-prefix=FLAG --implicit-check-not=tir.no_fuse
// FLAG: relax.relu{{.*}} {tir.no_fuse}

// RUN: tir-opt %s --tir-annotate='key=tir.layout_free value=true argument=x function=g' | FileCheck %s --check-prefix=ARGUMENT --implicit-check-not=tir.layout_free
// ARGUMENT: @g(%x{{.*}} {tir.layout_free = true}

// RUN: tir-opt %s --tir-annotate='key=tir.layout_free value=true argument=1' | FileCheck %s --check-prefix=POSITION --implicit-check-not=tir.layout_free
// POSITION: out %c{{.*}} {tir.layout_free = true}

tir.func @f(%x: f32, out %c: buffer<[8], f32>) {
  tir.block "C.init" spatial(i < 8) into %c[i] : buffer<[8], f32> {
    tir.yield %x : f32
  }
  tir.for j < 2 {
    tir.block "C" spatial(i < 8) into %c[i] : buffer<[8], f32> {
      tir.yield %x : f32
    }
  }
}

// EXAMPLE tir-annotate: --tir-annotate='key=tir.no_fuse op=relax.relu'
relax.func @g(%x: tensor<[8], f32>) -> tensor<[8], f32> {
  %y = relax.relu %x : tensor<[8], f32>
  %z = relax.add %x, %y : tensor<[8], f32>, tensor<[8], f32>
  relax.return %z : tensor<[8], f32>
}
