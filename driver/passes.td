// The passes that need the registry of targets, or that hold the pipelines together.

include "mlir/Pass/PassBase.td"

def TirSetTarget : Pass<"tir-set-target", "::mlir::ModuleOp"> {
  let summary = "Describes the target on the module";
  let description = [{
    Writes the attribute `tir.target`, from which later passes take the vector width, the registers,
    the caches and the rules. With no option the module keeps its target, or gets `cpu`. Code that
    was scheduled for one target is right on any other, but slower, so a change is a warning.
  }];
  let options = [
    Option<"spec", "target", "std::string", "", "As tir-compile's --target; spaces need no quotes">,
  ];
}

def TirOffload : Pass<"tir-offload", "::mlir::ModuleOp"> {
  let summary = "Divides graphs between the target's device and its host";
  let description = [{
    It acts if the target claims patterns, or if an operator has `tir.placement = "host"`. Each run
    of the device's operators becomes a call of an external function. Those functions are compiled
    at once, as a module inside this one, whose own target is from then on the host.
  }];
  let options = [Option<"level", "opt-level", "int", "2", "For the device's functions">];
}

def TirTargetStages : Pass<"tir-target-stages", "::mlir::ModuleOp"> {
  let summary = "Runs the target's own passes for one point of the pipeline";
  let description = [{
    The target is that of the module when the pass runs, so after `tir-offload` it is the host. A
    module without one gets a CPU's passes.

    | Point | CPU | GPU |
    |---|---|---|
    | `offload` | | `tir-offload` |
    | `operators` | `relax-winograd` | |
    | `kernels` | `relax-chain-layers` | |
    | `layouts` | `relax-block-layouts`, `relax-pack-weights` | |
    | `buffers` | `tir-concatenate-in-place`, `tir-slice-batches` | |
    | `after-users-schedule` | `tir-slice-batches` | |
    | `before-rules` | | `tir-sum-in-levels` |
    | `after-rules` | | `tir-map-to-gpu`, `tir-hoist-guards`, `tir-sum-in-levels`, `tir-distribute` |
    | `before-lowering` | | `tir-insert-barriers` |

    A plugin's device of a CPU's family has both columns, as far as its capabilities go.
  }];
  let options = [
    Option<"point", "point", "::tir::TargetPoint", "::tir::TargetPoint::Offload", "One of the above",
           [{::llvm::cl::values(
             clEnumValN(TargetPoint::Offload, "offload", "Before a device's operators are chosen"),
             clEnumValN(TargetPoint::Operators, "operators", "Before operators become kernels"),
             clEnumValN(TargetPoint::Kernels, "kernels", "After fusion"),
             clEnumValN(TargetPoint::Layouts, "layouts", "Before tensors become buffers"),
             clEnumValN(TargetPoint::Buffers, "buffers", "After tensors became buffers"),
             clEnumValN(TargetPoint::AfterUsersSchedule, "after-users-schedule", "Before tuning"),
             clEnumValN(TargetPoint::BeforeRules, "before-rules", "Before the default schedules"),
             clEnumValN(TargetPoint::AfterRules, "after-rules", "After the default schedules"),
             clEnumValN(TargetPoint::BeforeLowering, "before-lowering", "Last of all"))}]>,
    Option<"level", "opt-level", "int", "2", "0, 1 or 2">,
    ListOption<"disabled", "disable", "std::string", "The passes to leave out">,
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::math::MathDialect", "::tir::TirDialect"
  ];
}

def TirVerifyPhase : Pass<"tir-verify-phase", "::mlir::ModuleOp"> {
  let summary = "Checks what a phase of the pipeline promises";
  let description = [{
    Each phase ends with this pass, unless `--disable-pass` is given. A phase also keeps the
    promises of those before it.

    | Phase | Promise |
    |---|---|
    | `normalized` | There are no dataflow regions, and no graph takes a tuple |
    | `legalized` | Every operator has become a call of a kernel |
    | `bufferized` | Every graph has become a function on buffers |
    | `scheduled` | Every buffer has a place, and for a device every block is in a launch |
    | `lowered` | Only upstream dialects are left |
  }];
  let options = [
    Option<"phase", "phase", "::tir::Phase", "::tir::Phase::Normalized", "One of the above",
           [{::llvm::cl::values(clEnumValN(Phase::Normalized, "normalized", "Plain graphs"),
                                clEnumValN(Phase::Legalized, "legalized", "Calls of kernels"),
                                clEnumValN(Phase::Bufferized, "bufferized", "Buffers"),
                                clEnumValN(Phase::Scheduled, "scheduled", "Planned memory"),
                                clEnumValN(Phase::Lowered, "lowered", "Upstream dialects"))}]>,
  ];
}
