// The passes that finish the launches of a module.

include "mlir/Pass/PassBase.td"

def TirMapToGpu : Pass<"tir-map-to-gpu", "::mlir::ModuleOp"> {
  let summary = "Makes a launch of every statement that no rule or schedule has given to the GPU";
  let description = [{
    | Statement | Runs |
    |---|---|
    | A block | One point, or one vector of points, in each thread |
    | A branch, or a loop around a call, a launch or a large block | On the host, with launches inside |
    | Other loops, around blocks of fewer than 32 points | One iteration of the outermost parallel loops in each thread |
    | Other loops | One such iteration in each group, whose threads share each wide block |

    Where a group has one thread, as on a device of a CPU's family, blocks stay whole.

    A buffer in a launch moves out of it, with a part for each group or thread, if its size has no
    constant bound or it takes more than 4 KB of a thread.
  }];
}

def TirDistribute : Pass<"tir-distribute", "::mlir::ModuleOp"> {
  let summary = "Completes the launches that have a distributed block";
  let description = [{
    - Each block without `tir.threads` gets the distribution that keeps a buffer of the group in
      registers, or else one under which neighbouring threads touch neighbouring memory.
    - A cache that a product reads gets room for a whole tile, and `tir.zero_fill`, so that the product
      needs no masks. For tensor cores it also gets a layout and `tir.swizzle`.
    - Copies to shared memory and reductions across threads get the `tir.instruction` that the target
      has for them. A product that asks for tensor cores in vain is an error.
    - A loop whose copies TMA cannot make loses `tir.loader`, with a remark.
    - Buffers for which shared memory has no room move out of the launch.
  }];
}
