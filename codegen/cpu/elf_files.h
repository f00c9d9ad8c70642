// What is done to ELF files around the linker: for names, for weights, and for libc and libm.

#ifndef TIR_CODEGEN_CPU_ELF_FILES_H_
#define TIR_CODEGEN_CPU_ELF_FILES_H_

#include <string>
#include <vector>

#include "llvm/Support/raw_ostream.h"
#include "llvm/TargetParser/Triple.h"

#include "lowering/upstream/manifest.h"

namespace tir::cpu {

/// The weights start a page, so that their place in it does not depend on the size of the code. A
/// weight that lies just before an output in its page makes each load wait for a store.
constexpr uint64_t kWeightsSectionAlignment = 4096;

/// Gives each symbol of an object that LLVM has written the name that `rename` returns for it.
void renameSymbols(std::string &object, llvm::function_ref<std::string(llvm::StringRef)> rename);

/// All that precedes the weights in an object that has only them, under a hidden symbol. If
/// `isRoom`, the object is whole without them, and only takes their addresses.
std::string startWeightsObject(const Manifest &manifest, llvm::StringRef symbol,
                               const llvm::Triple &triple, bool isRoom);
void writeWeights(const Manifest &manifest, llvm::raw_ostream &stream);

/// A linker script that puts such room last, where even gigabytes come between no code and its
/// data.
std::string getWeightsScript();
/// Makes a library that was linked with that script load its weights from just past its end.
void expectWeightsAtEnd(std::string &library);

/// Shared libraries that have the names of the target's and no symbols. So an artifact depends on
/// them although this machine may lack them, and asks for no version of a symbol.
std::vector<std::string> makeSystemLibraryStubs(const llvm::Triple &triple);

} // namespace tir::cpu

#endif // TIR_CODEGEN_CPU_ELF_FILES_H_
