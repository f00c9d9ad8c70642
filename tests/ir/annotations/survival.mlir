// Annotations survive printing, bytecode, canonicalisation and CSE.
// RUN: tir-opt %s --canonicalize --cse --emit-bytecode | tir-opt | tir-opt | FileCheck %s

// CHECK: tir.func @f({{.*}}tir.layout_free = true
tir.func @f(%x: f32, %b: buffer<[8], f32> {tir.layout_free = true}, out %c: buffer<[8], f32>) {
  // CHECK: {tir.read_cache_levels = [], tir.rule = "fallback", tir.tile_sizes = [4]}
  tir.block "C" spatial(i < 8) into %c[i] : buffer<[8], f32> attributes {tir.read_cache_levels = [], tir.rule = "fallback", tir.tile_sizes = [4]} {
    tir.yield %x : f32
  }
}

relax.func @g(%x: tensor<[8], f32>) -> tensor<[8], f32> {
  // CHECK: relax.relu %x {tir.placement = "host"}
  // CHECK: relax.relu %x {tir.no_fuse = true}
  %a = relax.relu %x {tir.placement = "host"} : tensor<[8], f32>
  %b = relax.relu %x {tir.no_fuse = true} : tensor<[8], f32>
  %c = relax.add %a, %b : tensor<[8], f32>, tensor<[8], f32>
  relax.return %c : tensor<[8], f32>
}
