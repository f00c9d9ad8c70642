// Defines the functions of the C library that kernels call, from LLVM's libclc.

#include "codegen/cuda/math_library.h"

#include <numbers>

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace tir::cuda {
namespace {

constexpr StringRef kUsualPath = "/usr/lib/clc/nvptx64--.bc";

/// A softmax is mostly this, so it takes the hardware's power of two. What rounding `x * log2(e)`
/// lost goes back in as a factor, which keeps the error within four units in the last place.
void defineExponential(Function &function) {
  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
  auto number = [&](double value) { return ConstantFP::get(builder.getFloatTy(), float(value)); };
  constexpr double kLog2E = std::numbers::log2e;
  // Beyond these the result is 0 or infinite.
  Value *x =
      builder.CreateMinimum(builder.CreateMaximum(function.getArg(0), number(-105)), number(90));
  Value *power = builder.CreateFMul(x, number(kLog2E));
  Value *lost = builder.CreateFMA(x, number(kLog2E), builder.CreateFNeg(power));
  lost = builder.CreateFMA(x, number(kLog2E - float(kLog2E)), lost);
  Value *factor = builder.CreateFMA(lost, number(std::numbers::ln2), number(1));
  Value *rough = builder.CreateIntrinsic(builder.getFloatTy(), Intrinsic::nvvm_ex2_approx, power);
  builder.CreateRet(builder.CreateFMul(rough, factor));
}

/// `powf` is OpenCL's `pow(float, float)`.
std::string mangle(const Function &function) {
  bool isFloat = function.getReturnType()->isFloatTy();
  StringRef name = function.getName().drop_back(isFloat ? 1 : 0);
  return ("_Z" + Twine(name.size()) + name).str() +
         std::string(function.arg_size(), isFloat ? 'f' : 'd');
}

} // namespace

Error linkMathLibrary(Module &module, StringRef path) {
  if (Function *exponential = module.getFunction("expf"))
    defineExponential(*exponential);
  auto isMissing = [](const Function &x) { return x.isDeclaration() && !x.isIntrinsic(); };
  auto missing = find_if(module, isMissing);
  if (missing == module.end())
    return Error::success();

  path = path.empty() ? kUsualPath : path;
  SMDiagnostic problem;
  std::unique_ptr<Module> library = getLazyIRFileModule(path, problem, module.getContext());
  if (!library)
    return createStringError("the kernels need '" + missing->getName() + "' from libclc, but '" +
                             path + "' cannot be read: " + problem.getMessage() +
                             "; install libclc-22, or name its file with -libclc=FILE");
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  for (Function &function : make_filter_range(module, isMissing))
    function.setName(mangle(function));
  if (Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded) ||
      (missing = find_if(module, isMissing)) != module.end())
    return createStringError("'" + path + "' is not libclc for NVPTX; name that with -libclc=FILE");
  return Error::success();
}

} // namespace tir::cuda
