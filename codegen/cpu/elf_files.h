// What is done to ELF files around the linker: for names, for weights, and for libc and libm.

#ifndef TIR_CODEGEN_CPU_ELF_FILES_H_
#define TIR_CODEGEN_CPU_ELF_FILES_H_

#include <string>
#include <vector>

#include "llvm/Support/raw_ostream.h"
#include "llvm/TargetParser/Triple.h"

#include "lowering/upstream/manifest.h"

namespace tir::cpu {

/// Gives each symbol of an object that LLVM has written the name that `rename` returns for it.
void renameSymbols(std::string &object, llvm::function_ref<std::string(llvm::StringRef)> rename);

/// The weights of an artifact's modules, of which there are at most two, as one section.
class WeightsSection {
public:
  void add(const Manifest &manifest, std::string symbol);
  uint64_t getSize() const;

  /// All that precedes the section in an object that has only it, with hidden symbols. If `isRoom`,
  /// the object is whole without the section, and only takes its addresses.
  std::string startObject(const llvm::Triple &triple, bool isRoom) const;
  void write(llvm::raw_ostream &stream) const;

private:
  struct Part {
    const Manifest *manifest;
    std::string symbol;
    uint64_t offset;
  };
  std::vector<Part> parts;
};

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
