// Compiles kernels to PTX.

#include "codegen/cuda/ptx.h"

#include <mutex>

#include "llvm/IR/IRBuilder.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"

#include "codegen/cuda/math_library.h"
#include "codegen/cuda/shared_memory.h"
#include "codegen/cuda/to_nvvm.h"
#include "codegen/gpu/kernels.h"
#include "codegen/llvm/to_llvm.h"
#include "lowering/upstream/manifest.h"

using namespace llvm;

namespace tir::cuda {
namespace {

std::unique_ptr<TargetMachine> createMachine(StringRef arch) {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  });
  Triple triple("nvptx64-nvidia-cuda");
  llvm::TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Strict;
  // PTX 7.1 converts bf16. A later architecture raises the version to its own least.
  StringRef features = arch == "sm_80" ? "+ptx71" : "";
  std::string unused;
  return std::unique_ptr<TargetMachine>(TargetRegistry::lookupTarget(triple, unused)
                                            ->createTargetMachine(triple, arch, features, options,
                                                                  std::nullopt, std::nullopt,
                                                                  CodeGenOptLevel::Aggressive));
}

void defineFail(Function &function) {
  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
  builder.CreateAtomicCmpXchg(function.getArg(0), builder.getInt32(0), function.getArg(1), Align(4),
                              AtomicOrdering::Monotonic, AtomicOrdering::Monotonic,
                              function.getContext().getOrInsertSyncScopeID("device"));
  builder.CreateRetVoid();
}

/// Only what is never written is `noalias`: LLVM would move other accesses across barriers. No
/// number of groups is asked for. With 1, ptxas takes registers as if they were free, and with more
/// it spills.
void markKernel(Function &function, const DeviceCode::Kernel &kernel) {
  static constexpr int64_t kMapBytes = 128, kMapAlignment = 64;
  LLVMContext &context = function.getContext();
  function.setLinkage(Function::ExternalLinkage);
  function.setCallingConv(CallingConv::PTX_Kernel);
  function.addFnAttr("nvvm.reqntid", itostr(kernel.threads));
  function.setConvergent();
  StringRef letters = kernel.arguments;
  for (Argument &argument : function.args()) {
    bool isTensorMap = (letters = letters.substr(1)).starts_with("m");
    letters = letters.ltrim('m');
    if (isTensorMap) {
      argument.addAttr(Attribute::getWithByValType(
          context, ArrayType::get(Type::getInt8Ty(context), kMapBytes)));
      argument.addAttr(Attribute::getWithAlignment(context, Align(kMapAlignment)));
      argument.addAttr(Attribute::get(context, "nvvm.grid_constant"));
    }
    if (isTensorMap || !argument.getType()->isPointerTy())
      continue;
    argument.addAttr(Attribute::getWithAlignment(context, Align(kDeviceAlignment)));
    if (argument.onlyReadsMemory())
      argument.addAttr(Attribute::NoAlias);
  }
}

void markFunctions(Module &module, const DeviceCode &device) {
  for (Function &function : module.getFunctionDefs()) {
    function.setLinkage(Function::InternalLinkage);
    function.setComdat(nullptr);
    function.removeFnAttr("target-cpu");
    function.removeFnAttr("target-features");
  }
  for (GlobalVariable &global : module.globals())
    if (!global.getName().starts_with("llvm."))
      global.setLinkage(GlobalValue::InternalLinkage);
  for (const DeviceCode::Kernel &kernel : device.kernels)
    markKernel(*module.getFunction(kernel.name), kernel);
}

mlir::LogicalResult checkSharedMemory(mlir::ModuleOp kernels, const DeviceCode &device,
                                      const runtime::cuda::Architecture &arch) {
  for (const DeviceCode::Kernel &kernel : device.kernels)
    if (kernel.sharedBytes > arch.sharedBytes)
      return mlir::emitError(kernels.lookupSymbol(kernel.name)->getLoc())
             << "this kernel needs " << kernel.sharedBytes
             << " bytes of shared memory once its large buffers start at multiples of "
             << kTileAlignment << ", but " << StringRef(arch.name) << " has " << arch.sharedBytes
             << "; use smaller tiles";
  return success();
}

} // namespace

mlir::FailureOr<std::string> compileToPtx(mlir::ModuleOp kernels, DeviceCode &device,
                                          const PtxOptions &options) {
  prepareForLLVM(*kernels.getContext());
  mlir::registerNVVMDialectTranslation(*kernels.getContext());
  if (failed(convertToNvvm(kernels)))
    return failure();
  LLVMContext context;
  std::unique_ptr<Module> module = translateToLLVM(kernels, context);
  if (!module)
    return failure();

  std::unique_ptr<TargetMachine> machine = createMachine(options.arch.name);
  module->setTargetTriple(machine->getTargetTriple());
  module->setDataLayout(machine->createDataLayout());
  if (Function *fail = module->getFunction(gpu::kFailFunction))
    defineFail(*fail);
  if (Error error = linkMathLibrary(*module, options.libclc))
    return mlir::emitError(mlir::UnknownLoc::get(kernels.getContext()), toString(std::move(error)));
  markFunctions(*module, device);
  PipelineTuningOptions tuning;
  tuning.LoopVectorization = false;
  tuning.SLPVectorization = false;
  runOptimizer(*module, *machine, tuning, OptimizationLevel::O2);
  placeSharedMemory(*module, device);
  if (failed(checkSharedMemory(kernels, device, options.arch)))
    return failure();
  SmallVector<char, 0> text = emitCode(*module, *machine, CodeGenFileType::AssemblyFile);
  return std::string(text.begin(), text.end());
}

} // namespace tir::cuda
