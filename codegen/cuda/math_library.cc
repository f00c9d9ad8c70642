// Defines the functions of the C library that kernels call, from LLVM's libclc.

#include "codegen/cuda/math_library.h"

#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace tir::cuda {
namespace {

constexpr StringRef kUsualPath = "/usr/lib/clc/nvptx64--.bc";

/// `powf` is OpenCL's `pow(float, float)`.
std::string mangle(const Function &function) {
  bool isFloat = function.getReturnType()->isFloatTy();
  StringRef name = function.getName().drop_back(isFloat ? 1 : 0);
  return ("_Z" + Twine(name.size()) + name).str() +
         std::string(function.arg_size(), isFloat ? 'f' : 'd');
}

} // namespace

Error linkMathLibrary(Module &module, StringRef path) {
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
