// The phrases that diagnostics about annotations are made of.

#ifndef TIR_IR_ANNOTATIONS_WORDING_H_
#define TIR_IR_ANNOTATIONS_WORDING_H_

#include <optional>
#include <string>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "mlir/IR/Attributes.h"

#include "ir/annotations/value_types.h"

namespace tir::annotation {

/// A value as a user would write it, cut short if it is long.
std::string spell(mlir::Attribute value);

/// As in `element 1 is the string "2"`.
std::string describeFound(const Mismatch &mismatch);

/// What to write instead, or nothing if the intent is unclear.
std::string suggestFix(const Mismatch &mismatch);

/// "a", "a or b", "a, b or c".
std::string joinAlternatives(llvm::ArrayRef<std::string> words);

/// The candidate that `word` is most likely a misspelling of, if any is close.
std::optional<llvm::StringRef> findNearest(llvm::StringRef word,
                                           llvm::ArrayRef<llvm::StringRef> candidates);

} // namespace tir::annotation

#endif // TIR_IR_ANNOTATIONS_WORDING_H_
