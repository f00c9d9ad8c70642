// DEFINE: %{opt} = tir-opt %s --plugin=%root/tests/plugins/libtest.so --test-rewrite=driver=walk -o /dev/null
// RUN: %{opt} 2>&1 | count 0
// RUN: %{opt} --remarks=fusion 2>&1 | count 0
// RUN: %{opt} --remarks 2>&1 | FileCheck %s
// RUN: %{opt} --remarks='fusion|doubling' 2>&1 | FileCheck %s

// RUN: %{opt} --remarks-filter-missed=doubling --remark-policy=final 2>&1 | grep "not doubled" | count 1
// RUN: %{opt} --remarks-filter=doubling --remark-format=yaml --remarks-output-file=%t
// RUN: grep "not doubled" %t

// RUN: not %{opt} --remarks='(' 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: error: the filter of remarks '(' is no regular expression

// CHECK: remarks.mlir:[[@LINE+3]]:10: remark: not doubled: its 2 operands differ [doubling]
func.func @f(%x: i32, %y: i32) -> i32 {
  %twice = arith.addi %x, %x : i32
  %sum = arith.addi %twice, %y : i32
  return %sum : i32
}
