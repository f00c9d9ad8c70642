// DEFINE: %{opt} = tir-opt %s --plugin=%root/tests/plugins/libtest.so --test-rewrite --cse --cse -o /dev/null
// RUN: %{opt} --mlir-pass-statistics 2>&1 | FileCheck %s --check-prefixes=CHECK,PIPELINE
// RUN: %{opt} --mlir-pass-statistics --mlir-pass-statistics-display=list 2>&1 | FileCheck %s --check-prefixes=CHECK,LIST

// CHECK:      Pass statistics report
// CHECK:      test-rewrite
// CHECK-NEXT:   (S) 7 ops found
// CHECK-NEXT:   (S) 9 ops left
// CHECK-NEXT:   (S) 3 patterns applied
// CHECK-NEXT:   (S) 3 sums doubled
// CHECK-NEXT: cse

// PIPELINE-NEXT:   (S) 11 ops found
// PIPELINE-NEXT:   (S) 10 ops left
// PIPELINE-NEXT: cse
// PIPELINE-NEXT:   (S) 10 ops found

// LIST-NEXT: (S) 21 ops found
// LIST-NEXT: (S) 20 ops left

// CHECK-NOT: report

func.func @f(%x: i32, %y: i32) -> i32 {
  %twice = arith.addi %x, %x : i32
  %sum = arith.addi %twice, %y : i32
  return %sum : i32
}

func.func @g(%x: i32) -> i32 {
  %a = arith.addi %x, %x : i32
  %b = arith.addi %x, %x : i32
  %c = arith.muli %a, %b : i32
  return %c : i32
}
