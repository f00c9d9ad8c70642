// The passes that decide where buffers live.

include "mlir/Pass/PassBase.td"

def TirPlanMemory : Pass<"tir-plan-memory", "::mlir::ModuleOp"> {
  let summary = "Gives every allocation a place, so that a call allocates nothing";
  let description = [{
    Replaces any earlier plan.

    | Allocation | Goes to |
    |---|---|
    | Of a constant size up to 64 KB in a loop, or up to 4 KB anywhere | The stack, while a function and its callees use less than 192 KB of it |
    | Any other in a parallel loop | The scratch memory of each thread |
    | Any other | The workspace |

    Buffers share memory unless they are live together, and take the most recently freed memory
    that fits, which is likely to be in the cache. A buffer is live from the first use of it or of
    a view of it to the last, and through any loop that uses it. A callee's workspace is live during
    the call. Offsets count bytes, are multiples of 64, and are symbolic where sizes are.

    Functions must not be recursive.
  }];
}
