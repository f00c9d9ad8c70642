// Checks annotations whose key is known only by name: from text, schedules and tuning records.

#ifndef TIR_IR_ANNOTATIONS_VERIFY_H_
#define TIR_IR_ANNOTATIONS_VERIFY_H_

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/LogicalResult.h"
#include "mlir/IR/Attributes.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Operation.h"

#include "ir/annotations/site.h"

namespace tir {

/// Checks that every discardable attribute of `op`, and of its arguments and results if it is a
/// function, is a declared key that may stand there with that value. Reports all that are not.
llvm::LogicalResult verifyAnnotations(mlir::Operation *op);

/// Checks one attribute, as a dialect's hooks for attributes on foreign ops do. `site` may be an
/// op.
llvm::LogicalResult verifyAnnotation(Site site, mlir::NamedAttribute attribute);

/// Attaches `value` under the key `name`, or reports an error and changes nothing.
llvm::LogicalResult setAnnotation(Site site, llvm::StringRef name, mlir::Attribute value);

/// Adds to an error about the unknown key `name` a note with the nearest known one.
void noteNearestAnnotation(mlir::InFlightDiagnostic &error, llvm::StringRef name);

} // namespace tir

#endif // TIR_IR_ANNOTATIONS_VERIFY_H_
