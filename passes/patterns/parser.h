// The text form of patterns, such as `dense = relu(add(matmul(_, const), _))`.

#ifndef TIR_PASSES_PATTERNS_PARSER_H_
#define TIR_PASSES_PATTERNS_PARSER_H_

#include "passes/patterns/pattern.h"

namespace tir::pattern {

struct NamedPattern {
  std::string name;
  GraphPattern pattern;
};

// A failure follows an error that shows the place in the text.

mlir::FailureOr<GraphPattern> parsePattern(llvm::StringRef text, mlir::MLIRContext *context);

/// One or more of `name = pattern`, with semicolons between them.
mlir::FailureOr<std::vector<NamedPattern>> parseNamedPatterns(llvm::StringRef text,
                                                              mlir::MLIRContext *context);

} // namespace tir::pattern

#endif // TIR_PASSES_PATTERNS_PARSER_H_
