// The passes that attach annotations and report the unused ones.

include "mlir/Pass/PassBase.td"

def AnnotatePass : Pass<"tir-annotate"> {
  let summary = "Attach an annotation";
  let description = [{
    Checks the value against its key and attaches it to every place that may carry the key.
    `block`, `loop`, `op` and `argument` select places by name instead, and `function` narrows any
    of these to one function. It is an error if nothing is selected.
  }];
  let options = [
    Option<"key", "key", "std::string", "", "The key; --list-annotations lists them">,
    Option<"value", "value", "std::string", "",
           "The value as it is written in IR; a string needs no quotes">,
    Option<"block", "block", "std::string", "", "Only blocks of this name">,
    Option<"loop", "loop", "std::string", "", "Only loops over this variable">,
    Option<"opName", "op", "std::string", "", "Only ops of this name, such as relax.matmul">,
    Option<"argument", "argument", "std::string", "",
           "Only function arguments of this name or position">,
    Option<"function", "function", "std::string", "", "Only inside this function">,
  ];
}

def WarnUnusedAnnotationsPass : Pass<"tir-warn-unused-annotations"> {
  let summary = "Warn of annotations that no pass honoured, and remove them";
  let description = [{
    A pass removes the annotations that it honours, so this one runs after all of them.
  }];
}
