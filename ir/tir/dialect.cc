// Registers the tir dialect and defines its generated classes.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Interfaces/FoldInterfaces.h"

#include "ir/annotations/verify.h"
#include "ir/tir/constants.h"
#include "ir/tir/ops.h"
#include "ir/tir/syntax.h"

#include "ir/tir/dialect.cc.inc"
#include "ir/tir/enums.cc.inc"

#define GET_OP_CLASSES
#include "ir/tir/ops.cc.inc"

namespace tir {
using namespace mlir;

namespace {

/// Keeps constants inside the block that uses them, so that a block can be read and moved alone.
struct KeepConstantsInBlocks : DialectFoldInterface {
  using DialectFoldInterface::DialectFoldInterface;

  bool shouldMaterializeInto(Region *region) const final {
    return isa<BlockOp>(region->getParentOp());
  }
};

} // namespace

void TirDialect::initialize() {
  registerAttributesAndTypes();
  addOperations<
#define GET_OP_LIST
#include "ir/tir/ops.cc.inc"
      >();
  addInterfaces<KeepConstantsInBlocks>();
  addWeightStore(*this);
}

LogicalResult TirDialect::verifyOperationAttribute(Operation *op, NamedAttribute attribute) {
  // A module's attributes are the compiler's own, and are checked by the code that reads them.
  StringRef name = attribute.getName();
  if (isa<ModuleOp>(op) && llvm::is_contained({"tir.version", "tir.target", "tir.manifest"}, name))
    return success();
  return verifyAnnotation(op, attribute);
}

LogicalResult TirDialect::verifyRegionArgAttribute(Operation *op, unsigned /*region*/,
                                                   unsigned index, NamedAttribute attribute) {
  return verifyAnnotation(Site::argument(op, index), attribute);
}

LogicalResult TirDialect::verifyRegionResultAttribute(Operation *op, unsigned /*region*/,
                                                      unsigned index, NamedAttribute attribute) {
  return verifyAnnotation(Site::result(op, index), attribute);
}

} // namespace tir
