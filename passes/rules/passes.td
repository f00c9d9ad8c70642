// The pass that applies the default schedules.

include "mlir/Pass/PassBase.td"

def TirApplyRules : Pass<"tir-apply-rules", "::mlir::ModuleOp"> {
  let summary = "Schedules each block by the first of the target's rules that suits it";
  let description = [{
    Takes the blocks that stand outside all loops and are not vectorised, reducing ones first, so a
    schedule that was applied before is kept. The CPU's rules are `contraction`, `reduction`,
    `elementwise` and `fallback`. They match the structure of a block, and are steered by its
    annotations. It runs `tir-check-accesses` first.
  }];
}
