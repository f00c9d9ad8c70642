// Each kind of error, arriving from the command line.

// RUN: not tir-opt %s --tir-annotate='key=tir.write_cache_levels value=2 block=C' 2>&1 | FileCheck %s --check-prefix=KIND
// KIND: errors.mlir:{{[0-9]+}}:5: error: annotation 'tir.write_cache_levels' on block "C" must be a list of integers, but is the integer 2
// KIND: note: write it as a list: [2]

// RUN: not tir-opt %s --tir-annotate='key=tir.write_cache_levels value=outer block=C' 2>&1 | FileCheck %s --check-prefix=WORD
// WORD: errors.mlir:{{[0-9]+}}:5: error: annotation 'tir.write_cache_levels' on block "C" must be a list of integers, but is the string "outer"

// RUN: not tir-opt %s --tir-annotate='key=tir.write_cache_levels value=[1,true] block=C' 2>&1 | FileCheck %s --check-prefix=ELEMENT
// ELEMENT: errors.mlir:{{[0-9]+}}:5: error: annotation 'tir.write_cache_levels' on block "C" must be a list of integers, but element 1 is the boolean true

// RUN: not tir-opt %s --tir-annotate='key=tir.write_cache_levels value=[-1] block=C' 2>&1 | FileCheck %s --check-prefix=RANGE
// RANGE: errors.mlir:{{[0-9]+}}:5: error: annotation 'tir.write_cache_levels' on block "C" must be a list of integers from 0 to 3, but element 0 is the integer -1

// RUN: not tir-opt %s --tir-annotate='key=tir.unroll value=2 loop=j' 2>&1 | FileCheck %s --check-prefix=PLACE
// PLACE: error: annotation 'tir.unroll' belongs on tir.block or relax operators, but is on loop "j"

// RUN: not tir-opt %s --tir-annotate='key=tir.tilesizes value=[2]' 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: --tir-annotate was given the unknown annotation 'tir.tilesizes'
// UNKNOWN: note: did you mean 'tir.tile_sizes'?

// RUN: not tir-opt %s --tir-annotate='value=2' 2>&1 | FileCheck %s --check-prefix=NO-KEY
// NO-KEY: error: --tir-annotate needs a key

// RUN: not tir-opt %s --tir-annotate='key=tir.unroll value=2 block=D' 2>&1 | FileCheck %s --check-prefix=NO-BLOCK
// NO-BLOCK: error: --tir-annotate found no block named 'D'
// NO-BLOCK: note: the choices are: C, C.init

// RUN: not tir-opt %s --tir-annotate='key=tir.no_fuse value=true function=f' 2>&1 | FileCheck %s --check-prefix=NO-PLACE
// NO-PLACE: error: --tir-annotate found no place for 'tir.no_fuse', which belongs on relax operators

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

relax.func @g(%x: tensor<[8], f32>) -> tensor<[8], f32> {
  %y = relax.relu %x : tensor<[8], f32>
  %z = relax.add %x, %y : tensor<[8], f32>, tensor<[8], f32>
  relax.return %z : tensor<[8], f32>
}
