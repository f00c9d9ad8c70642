// Joins the LLVM IR of all pieces, for people to read.

#ifndef TIR_CODEGEN_CPU_LISTING_H_
#define TIR_CODEGEN_CPU_LISTING_H_

#include <string>

#include "codegen/cpu/backend.h"
#include "codegen/cpu/pieces.h"
#include "runtime/status.h"

namespace tir::cpu {

/// The bitcode of a piece's code, with its real names.
std::string takeForListing(const llvm::Module &code, const Piece &piece);

/// Writes PREFIX.ll and PREFIX.s.
runtime::Status writeListings(llvm::ArrayRef<std::string> bitcodes, const Backend &backend,
                              const std::string &prefix);

} // namespace tir::cpu

#endif // TIR_CODEGEN_CPU_LISTING_H_
