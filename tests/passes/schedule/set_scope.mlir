// Says where a GPU keeps an allocation.
// RUN: %simulated %python %S/run_steps.py %s cuda | FileCheck %s

// ----- @diamond
%b = transform.tir.find_block "B"
%u = transform.tir.find_block "U"
%c = transform.tir.find_block "C"
%i = transform.tir.tile %c [i by 4]
transform.tir.compute_at %u, %i
transform.tir.compute_at %b, %i
transform.tir.set_scope %b to "shared"
transform.tir.set_scope %u to "registers"
transform.tir.distribute %c [j 5 by 2, i 4 by 1]
transform.tir.bind %i to "block.x"
// CHECK-DAG: %B = tir.alloc {{.*}}{tir.scope = "shared"}
// CHECK-DAG: %U = tir.alloc {{.*}}{tir.scope = "registers"}

// ----- @chain
%b = transform.tir.find_block "B"
transform.tir.set_scope %b to "global"
// CHECK: error: {{.*}}a scope is "shared" or "registers", not "global"

// ----- @chain
%c = transform.tir.find_block "C"
transform.tir.set_scope %c to "shared"
// CHECK: error: {{.*}}block "C" does not write just one tir.alloc; cache_write it first

// ----- @scatter
%ids = transform.tir.find_block "ids"
transform.tir.set_scope %ids to "shared"
// CHECK: error: {{.*}}is also reached through a view, a call or a let
