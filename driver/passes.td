// The passes behind the options of tir-compile.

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

def TirFixDims : Pass<"tir-fix-dims", "::mlir::ModuleOp"> {
  let summary = "Gives symbolic dimensions fixed values";
  let description = [{
    Substitutes in each public function that has the symbol, and infers shapes again. It is an error
    if no function has it, or if shapes then clash. This is `--dim` of `tir-compile`.
  }];
  let options = [ListOption<"dims", "dims", "std::string", "NAME=N, separated by commas">];
}

def TirBindInputs : Pass<"tir-bind-inputs", "::mlir::ModuleOp"> {
  let summary = "Turns inputs into constants";
  let description = [{
    Replaces the input in each public function that has it. The file must have its element type and
    shape, and fixes the symbols of that shape. This is `--bind` of `tir-compile`.
  }];
  let options = [
    ListOption<"inputs", "inputs", "std::string", "NAME=FILE.npy, separated by commas">,
  ];
  let dependentDialects = ["::tir::TirDialect"];
}

def RelaxExtractParameters : Pass<"relax-extract-parameters", "::mlir::ModuleOp"> {
  let summary = "Moves weights to a safetensors file";
  let description = [{
    Each constant that has a name becomes an argument with `tir.parameter`. Run it after
    `relax-inline` and before any pass that reads constants. This is `--save-parameters` of
    `tir-compile`.
  }];
  let options = [Option<"file", "file", "std::string", "", "The file to write. Default: none">];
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

def TirApplyTuning : Pass<"tir-apply-tuning", "::mlir::ModuleOp"> {
  let summary = "Schedules the kernels that have a tuning record";
  let description = [{
    It runs the target's rules with the record's values for their knobs, and says how many kernels
    matched. A record with a value that the rules do not offer is a warning, and its kernel is left to
    `tir-apply-rules`. This is `--tuning-db` of `tir-compile`.
  }];
  let options = [Option<"path", "file", "std::string", "", "The records of tir-tune">];
}
