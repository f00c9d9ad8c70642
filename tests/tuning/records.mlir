// version_1.jsonl has the key that tir 0.1.0 gave this kernel, with made-up times. Every release must
// read it and apply it.
// DEFINE: %{apply} = tir-opt %s --tir-set-target='target=cpu -mcpu=haswell' --tir-apply-tuning=file
// RUN: rm -rf %t && mkdir %t && cd %t && cp %S/version_1.jsonl good

// The fastest that was kept has one vector in a step, and one thread.
// RUN: %{apply}=good 2>&1 | FileCheck %s --implicit-check-not=warning --implicit-check-not=parallel
// CHECK: remark: 1 of 1 kernels matched a record of 'good'
// CHECK: tir.for i_1 < 12500

// Files merge by concatenation, as editors save them, and after a torn line.
// RUN: %python -c "t = open('good').read(); open('saved', 'wb').write(2 * ('\ufeff\n ' + t.replace('\n', ' \r\n')).encode().rstrip())"
// RUN: %{apply}=saved 2>&1 | FileCheck %s --check-prefix=ALL --implicit-check-not=warning
// ALL: 1 of 1 kernels matched
// RUN: head -c 30 good > torn && grep '"speedup":2' good >> torn
// RUN: %{apply}=torn 2>&1 | FileCheck %s --check-prefix=TORN
// TORN: warning: torn:1: this line is skipped: it is not whole JSON
// TORN: 1 of 1 kernels matched

// RUN: sed 's/y.vectors=1/y.vectors=3/' good > stale
// RUN: %{apply}=stale 2>&1 | FileCheck %s --check-prefix=STALE --implicit-check-not=tir.for
// STALE: warning: stale:{{[0-9]}}: the record for @negate no longer applies, since the rules do not offer y.vectors=3; the default schedule is used
// STALE: remark: 0 of 1 kernels matched

// RUN: sed '1s/"version":1/"version":2/' good > later
// RUN: %{apply}=later 2>&1 | FileCheck %s --check-prefix=LATER
// LATER: warning: later:1: this line is skipped: it has version 2, but this tir reads version 1

// Names are no part of a kernel's key, but sizes and the target are.
// RUN: sed 's/@negate/@other/; s/%%x/%%input/g' %s | tir-compile - --target='cpu -mcpu=haswell' --tuning-db=good -o a.so 2>&1 | FileCheck %s --check-prefix=ALL
// RUN: sed 's/100000/99999/g' %s | tir-compile - --target='cpu -mcpu=haswell' --tuning-db=good -o a.so 2>&1 | FileCheck %s --check-prefix=SIZE
// SIZE: 0 of 1 kernels matched a record of 'good'; give tir-compile the same model and flags as tir-tune
// RUN: tir-compile %s --target='cpu -mcpu=x86-64' --tuning-db=good -o a.so 2>&1 | FileCheck %s --check-prefix=TARGET
// TARGET: 0 of 1 kernels matched a record of 'good', which has none for 'cpu {{.*}}-mcpu=x86-64 {{.*}}; its last is for 'cpu {{.*}}haswell

// RUN: grep -v kept good > slow
// RUN: %{apply}=slow 2>&1 | FileCheck %s --check-prefix=SLOW
// SLOW: 0 of 1 kernels matched a record of 'slow'; for 1 more, tuning found nothing faster than the default

// RUN: not tir-compile %s --tuning-db=absent -o a.so 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: error: cannot read the tuning records 'absent': No such file or directory

// EXAMPLE tir-apply-tuning: --tir-set-target='target=cpu -mcpu=haswell' --tir-apply-tuning=file=version_1.jsonl
tir.func @negate(%x: buffer<[100000], f32>, out %y: buffer<[100000], f32>) {
  tir.block "y" spatial(i < 100000) into %y[i] : buffer<[100000], f32> {
    %0 = tir.load %x[i] : buffer<[100000], f32>
    %1 = arith.negf %0 : f32
    tir.yield %1 : f32
  }
}
