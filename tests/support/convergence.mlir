// DEFINE: %{opt} = tir-opt %s --plugin=%root/tests/plugins/libtest.so --split-input-file
// RUN: %{opt} --test-rewrite --verify-diagnostics
// RUN: %{opt} --test-rewrite=driver=greedy --verify-diagnostics

// The tool fails even though this pass ignores the driver's result.
// RUN: not %{opt} --test-rewrite=driver=greedy | FileCheck %s --allow-empty
// CHECK-NOT: func

func.func @undo_each_other(%x: i32, %y: i32) -> i32 {
  %innocent = arith.addi %x, %x : i32
  // expected-error-re @+2 {{rewrites do not converge; still applying: ping, pong{{$}}}}
  // expected-note @+1 {{--trace-rewrites shows each step}}
  %z = arith.divsi %innocent, %y : i32
  return %z : i32
}

// -----

func.func @no_change(%x: i32, %y: i32) -> i32 {
  %innocent = arith.addi %x, %x : i32
  // expected-error @+2 {{rewrites do not converge; still applying: pretend}}
  // expected-note @+1 {{succeeds without a change}}
  %z = arith.remsi %innocent, %y : i32
  return %z : i32
}
