// RUN: tir-opt %s --tir-check-accesses | FileCheck %s
// RUN: tir-opt %s --tir-check-accesses=all=true | FileCheck %s --check-prefix=ALL

// Nothing says that %b is as long as %a, or that it has 8 elements. The first is tested once, and
// the second at each point, since that index neither rises nor falls all the way.
// CHECK-LABEL: @unrelated_sizes
// CHECK-NEXT: tir.assert 0 <= max(m - n, -n), "block \22c\22 reads 'b' from 0 to {} in dimension 0, which runs from 0 to {}" values [n - 1, m - 1]
// CHECK: tir.load %a[i]
// CHECK: tir.load %b[i]
// CHECK: tir.load checked %b[i mod 8]
// ALL: checked into %c[i]
// ALL: tir.load checked %a[i]
// EXAMPLE tir-check-accesses
tir.func @unrelated_sizes(%a: buffer<[n], f32>, %b: buffer<[m], f32>, out %c: buffer<[n], f32>) {
  tir.block "c" spatial(i < n) into %c[i] : buffer<[n], f32> {
    %x = tir.load %a[i] : buffer<[n], f32>
    %y = tir.load %b[i] : buffer<[m], f32>
    %z = tir.load %b[i mod 8] : buffer<[m], f32>
    %product = arith.mulf %y, %z : f32
    %sum = arith.addf %x, %product : f32
    tir.yield %sum : f32
  }
}
// END EXAMPLE

// The test stands before all the loops, but after a print. An empty loop accesses nothing.
// CHECK-LABEL: @before_loops
// CHECK-NEXT: tir.print
// CHECK-NEXT: tir.assert {{.*}}, "block \22c\22 reads 'a' from {} to {} in dimension 0{{.*}} values [m - n, k * 2 + m - 3, m - 1]
// CHECK-NEXT: tir.for
// CHECK-NOT: checked
tir.func @before_loops(%a: buffer<[m], f32>, out %c: buffer<[k, n], f32>) sizes(k, n) {
  tir.print "a"(%a) : buffer<[m], f32>
  tir.for t < k {
    tir.block "c" spatial(i < n) into %c[t, i] : buffer<[k, n], f32> {
      %x = tir.load %a[m - 1 - i + 2 * t] : buffer<[m], f32>
      tir.yield %x : f32
    }
  }
}

// Guards narrow the range that is tested, unless they tie two axes together.
// CHECK-LABEL: @before_guarded_loops
// CHECK-NEXT: tir.assert 0 <= max(-k, m - min(k, n), 3 - min(k, n)), {{.*}} reads 'a' from 3 to {} in
// CHECK: tir.load %a[i]
// CHECK: tir.load checked %b[i]
tir.func @before_guarded_loops(%a: buffer<[m], f32>, %b: buffer<[p], f32>,
                               out %c: buffer<[n, k], f32>) sizes(n, k) {
  tir.block "c" spatial(i < n, j < k) into %c[i, j] : buffer<[n, k], f32> {
    %zero = arith.constant 0.0 : f32
    %x = tir.if 3 <= i and i < k -> f32 {
      %0 = tir.load %a[i] : buffer<[m], f32>
      tir.yield %0 : f32
    } else {
      tir.yield %zero : f32
    }
    %y = tir.if i < j -> f32 {
      %0 = tir.load %b[i] : buffer<[p], f32>
      tir.yield %0 : f32
    } else {
      tir.yield %x : f32
    }
    tir.yield %y : f32
  }
}

// Assertions, conditions and the ranges of axes all count as facts.
// CHECK-LABEL: @proved
// CHECK-NOT: checked
// CHECK: tir.for parallel t
// CHECK-NOT: checked
tir.func @proved(%a: buffer<[n, k], f32>, %b: buffer<[m], f32>, out %c: buffer<[n * k], f32>) {
  tir.assert n * k <= m + 1, "%b is too short"
  tir.block "flatten" spatial(i < n * k) into %c[i] : buffer<[n * k], f32> {
    %x = tir.load %a[i floordiv k, i mod k] : buffer<[n, k], f32>
    %y = tir.if 1 <= i -> f32 {
      %0 = tir.load %b[i - 1] : buffer<[m], f32>
      tir.yield %0 : f32
    } else {
      tir.yield %x : f32
    }
    tir.yield %y : f32
  }
  tir.for parallel t < n {
    tir.block "again" spatial(j < k) into %c[t * k + j] : buffer<[n * k], f32> {
      %x = tir.load %c[t * k + j] : buffer<[n * k], f32>
      tir.yield %x : f32
    }
  }
}

// A block may read what it does not write, so a scan is a loop of blocks.
// CHECK-LABEL: @scan
// CHECK: tir.assert {{.*}}, "a view must have as many elements as its buffer"
// CHECK-NEXT: tir.view
// CHECK-NOT: checked
tir.func @scan(%a: buffer<[n], i32>, %b: buffer<[m], i32>, out %c: buffer<[n], i32>) {
  %same = tir.view %b : buffer<[m], i32> to buffer<[n], i32>
  tir.block "copy" spatial(i < n) into %c[i] : buffer<[n], i32> {
    %x = tir.load %same[i] : buffer<[n], i32>
    tir.yield %x : i32
  }
  tir.for t < n - 1 {
    tir.block "step" add into %c[t + 1] : buffer<[n], i32> {
      %x = tir.load %c[t] : buffer<[n], i32>
      tir.yield %x : i32
    }
  }
}

// A let's range is a fact too, and its own read is checked like a load.
// CHECK-LABEL: @from_data
// CHECK: tir.let row = checked %ids[0]
// CHECK: tir.load %a[row]
// CHECK: tir.load checked %a[row + 1]
tir.func @from_data(%a: buffer<[n], f32>, %ids: buffer<[m], i32>, out %c: buffer<[1], f32>) {
  tir.let row = %ids[0] : buffer<[m], i32> < n, "outside" {
    tir.block "c" spatial(i < 1) into %c[i] : buffer<[1], f32> {
      %x = tir.load %a[row] : buffer<[n], f32>
      %y = tir.load %a[row + 1] : buffer<[n], f32>
      %sum = arith.addf %x, %y : f32
      tir.yield %sum : f32
    }
  }
}
