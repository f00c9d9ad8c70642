// Joins the LLVM IR of all pieces, for people to read. Each piece has an LLVMContext of its own, so
// they meet as bitcode.

#include "codegen/cpu/listing.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include "support/output.h"

using namespace llvm;

namespace tir::cpu {

std::string takeForListing(const Module &code, const Piece &piece) {
  std::unique_ptr<Module> copy = CloneModule(code);
  for (GlobalValue &value : copy->global_values())
    value.setName(piece.getRealName(value.getName()));
  std::string bitcode;
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(*copy, stream, /*ShouldPreserveUseListOrder=*/true);
  return bitcode;
}

runtime::Status writeListings(ArrayRef<std::string> bitcodes, const Backend &backend,
                              const std::string &prefix) {
  LLVMContext context;
  Module whole("tir", context);
  Linker linker(whole);
  for (const std::string &bitcode : bitcodes)
    linker.linkInModule(cantFail(parseBitcodeFile(MemoryBufferRef(bitcode, "tir"), context)));
  TIR_RETURN_IF_ERROR(writeNow({prefix + ".ll"}, [&](raw_ostream &stream) { stream << whole; }));
  return writeNow({prefix + ".s"}, [&](raw_ostream &stream) {
    stream << backend.emit(whole, CodeGenFileType::AssemblyFile);
  });
}

} // namespace tir::cpu
