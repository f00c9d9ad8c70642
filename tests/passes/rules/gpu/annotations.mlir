// DEFINE: %{with} = tir-opt %s --tir-annotate
// DEFINE: %{rules} = --tir-pipeline=target=opencl 2>&1 | FileCheck %s --implicit-check-not=warning

// RUN: %{with}='key=tir.group_tile value=[32,64,1]' %{rules} --check-prefix=TILE
// TILE: tir.for parallel {{.*}} < 8 {{.*}}"block.y"
// TILE-NEXT: tir.for parallel {{.*}} < 4 {{.*}}"block.x"

// RUN: %{with}='key=tir.group_tile value=[24,64,1]' %{rules} --check-prefix=SIZE
// RUN: %{with}='key=tir.group_tile value=[32,64]' %{rules} --check-prefix=SIZE
// SIZE: warning: annotation 'tir.group_tile' {{.*}} is ignored

// RUN: tir-opt %s --tir-print-schedule=target=opencl 2>&1 | FileCheck %s --check-prefix=STEPS
// STEPS: transform.tir.distribute
// STEPS: transform.tir.bind

relax.func @product(%x: tensor<[256, 64], f32>, %w: tensor<[64, 256], f32>) -> tensor<[256, 256], f32> {
  %y = relax.matmul %x, %w : tensor<[256, 64], f32>, tensor<[64, 256], f32>
  relax.return %y : tensor<[256, 256], f32>
}
