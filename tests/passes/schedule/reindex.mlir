// Merges axes of a block.
// RUN: %python %S/run_steps.py %s | FileCheck %s

// ----- @windows
%c = transform.tir.find_block "C"
transform.tir.reindex %c [r, s]
transform.tir.reindex %c [n, y, x]
// CHECK: tir.alloc : buffer<[m, 5, 5], f32>
// CHECK: tir.block "C" spatial(x < m * 25) reduce(s < 6) add into %{{.*}}[x floordiv 25, {{.*}}, x mod 5]
// CHECK: tir.load %b[s floordiv 3, s mod 3]

// ----- @windows
// The dimensions of an allocation merge once all its users agree.
%init = transform.tir.find_block "C.init"
%c = transform.tir.find_block "C"
%d = transform.tir.find_block "D"
transform.tir.reindex %init [y, x]
transform.tir.reindex %c [y, x]
transform.tir.reindex %d [y, x]
// CHECK: %[[T:.*]] = tir.alloc : buffer<[m, 25], f32>
// CHECK: tir.block "D" spatial(n < m, x < 25) into %c[n, x floordiv 5, x mod 5]
// CHECK-NEXT: tir.load %[[T]][n, x]

// ----- @windows
%c = transform.tir.find_block "C"
transform.tir.reindex %c [x]
// CHECK: error: {{.*}}give two or more axes to merge

// ----- @windows
%c = transform.tir.find_block "C"
transform.tir.reindex %c [y, z]
// CHECK: error: {{.*}}block "C" has no axis 'z'

// ----- @windows
%c = transform.tir.find_block "C"
transform.tir.reindex %c [y, y]
// CHECK: error: {{.*}}the axes [y, y] must differ

// ----- @windows
%c = transform.tir.find_block "C"
transform.tir.reindex %c [x, r]
// CHECK: error: {{.*}}the axes [x, r] must differ, and be all spatial or all reducing

// ----- @windows
%c = transform.tir.find_block "C"
transform.tir.distribute %c [x 4 by 1]
transform.tir.reindex %c [y, x]
// CHECK: error: {{.*}}block "C" is vectorised or distributed already

// ----- @windows: `reduce(r < 2, s < 3)` is `reduce(r < 4000000000, s < 4000000000)`, `y + r, x + s` is `y, x`, `b[r, s]` is `b[0, 0]`
%c = transform.tir.find_block "C"
transform.tir.reindex %c [r, s]
// CHECK: error: {{.*}}an index of block "C" would have too many terms

// ----- @chain: `%c[i, j] : buffer<[m, 20]` is `%c[j * m + i] : buffer<[m * 20]`, `%c: buffer<[m, 20]` is `%c: buffer<[m * 20]`
%c = transform.tir.find_block "C"
transform.tir.reindex %c [i, j]
// CHECK: error: {{.*}}could then not be proved to stay in bounds and apart

// ----- @windows
// The axes of a partial tile merge too.
%c = transform.tir.find_block "C"
%n, %x = transform.tir.tile %c [n by 3, x by 2]
transform.tir.parallel %x
transform.tir.reindex %c [n, y, x]
// CHECK: tir.block "C" spatial(x < min(m - n_1 * 3, 3) * min(5 - x_1 * 2, 2) * 5)

// ----- @chain: `[m, 20]` is `[20, m]`, `i < m, j < 20` is `i < 20, j < m`
// Points stay apart when the buffer's shape is no longer that of the digits.
%b = transform.tir.find_block "B"
transform.tir.reindex %b [i, j]
transform.tir.pad %b by [1, 3]
%j = transform.tir.tile %b [j by 8]
// CHECK: tir.block "B" {{.*}}[j floordiv m, j mod m] : buffer<[21, m + 3], f32>

// ----- @chain: `%c: buffer<[m, 20]` is `%c: buffer<[5, max(m - 2, 0)]`, `(i < m, j < 20) into %c[i, j] : buffer<[m, 20]` is `(i < 5, j < max(m - 2, 0)) into %c[i, j] : buffer<[5, max(m - 2, 0)]`, `load %t[i, j]` is `load %t[j, i]`
// So do tiles, when the divisor may be 0.
%c = transform.tir.find_block "C"
transform.tir.reindex %c [i, j]
%j = transform.tir.tile %c [j by 8]
transform.tir.parallel %j
// CHECK: tir.for parallel j_1
