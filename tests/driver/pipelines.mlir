// The sum of constants is evaluated at compile time, by the driver's evaluator.
// RUN: tir-opt %s --relax-to-tir | FileCheck %s --check-prefix=GRAPH
// GRAPH-NOT: tir.target
// GRAPH-LABEL: relax.func @main
// GRAPH: relax.constant tensor<[2], f32> = dense<[1.100000e+01, 2.200000e+01]>
// GRAPH: relax.call_tir

// RUN: tir-opt %s --tir-pipeline='target=cpu -mcpu=haswell' -o %t
// RUN: FileCheck %s --check-prefix=FULL --implicit-check-not=relax. < %t
// RUN: tir-opt %s --pass-pipeline='builtin.module(tir-pipeline{target=cpu -mcpu=haswell})' | diff - %t
// FULL: tir.target = {{.*}}-mcpu=haswell
// FULL: tir.func @main

// A pipeline leaves its own output as it is.
// RUN: tir-opt %t --tir-pipeline | diff - %t

// RUN: not tir-opt %s --tir-pipeline=cpu 2>&1 | FileCheck %s --check-prefix=ERROR
// ERROR: error: {{.*}}expected target=SPEC

relax.func @main(%x: tensor<[n, 2], f32>) -> tensor<[n, 2], f32> {
  %a = relax.constant tensor<[2], f32> = dense<[1.0, 2.0]>
  %b = relax.constant tensor<[2], f32> = dense<[10.0, 20.0]>
  %c = relax.add %a, %b : tensor<[2], f32>, tensor<[2], f32>
  %y = relax.add %x, %c : tensor<[n, 2], f32>, tensor<[2], f32>
  relax.return %y : tensor<[n, 2], f32>
}
