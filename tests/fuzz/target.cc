// A target spells itself as a spec that gives the same target, and that a module can carry.

#include "codegen/cpu/cpu_target.h"
#include "codegen/cuda/cuda_target.h"
#include "codegen/opencl/opencl_target.h"

using namespace tir;

extern "C" int LLVMFuzzerInitialize(int *, char ***) {
  registerCpuTarget();
  registerCudaTarget();
  registerOpenClTarget();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  auto target = parseTarget({reinterpret_cast<const char *>(data), size});
  if (!target) {
    llvm::consumeError(target.takeError());
    return 0;
  }
  const std::string &spec = (*target)->getDescription().spec;
  auto again = parseTarget(spec);
  if (!again || (*again)->getDescription().spec != spec)
    llvm::reportFatalInternalError("this does not read back: " + llvm::Twine(spec));

  static mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  mlir::OwningOpRef<mlir::ModuleOp> module =
      mlir::ModuleOp::create(mlir::UnknownLoc::get(&context));
  (*target)->getDescription().attachTo(*module);
  if (failed(TargetDescription::of(*module)))
    llvm::reportFatalInternalError("no module can carry this: " + llvm::Twine(spec));
  return 0;
}
