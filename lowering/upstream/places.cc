// Tells people where an op came from, in the messages and profiles of a compiled artifact.

#include "lowering/upstream/places.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "mlir/IR/Location.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;

namespace tir::upstream {

/// An importer puts a node's operator in its location if the name does not tell it.
static StringRef describeNode(NameLoc node) {
  auto kind = dyn_cast<FusedLocWith<StringAttr>>(node.getChildLoc());
  if (!kind)
    return node.getName();
  return StringAttr::get(node.getContext(),
                         node.getName().getValue() + " (" + kind.getMetadata().getValue() + ")");
}

std::string describePlace(Operation *op) {
  llvm::SetVector<StringRef> nodes;
  llvm::SetVector<StringRef> lines;
  op->getLoc()->walk([&](Location loc) {
    if (auto name = dyn_cast<NameLoc>(loc))
      nodes.insert(describeNode(name));
    // Without its folder, so that an artifact does not depend on where it was built.
    if (auto line = dyn_cast<FileLineColRange>(loc))
      lines.insert(StringAttr::get(op->getContext(), llvm::sys::path::filename(line.getFilename()) +
                                                         ":" + Twine(line.getStartLine())));
    return WalkResult::advance();
  });
  if (!nodes.empty() || !lines.empty())
    return llvm::join(nodes.empty() ? lines : nodes, ", ");
  auto function = dyn_cast<FunctionOpInterface>(op);
  return (function ? function : op->getParentOfType<FunctionOpInterface>()).getName().str();
}

constexpr StringLiteral kMerged = "merged";

void markMerged(Operation *kernel) {
  MLIRContext *context = kernel->getContext();
  if (!isMerged(kernel))
    kernel->setLoc(FusedLoc::get(context, {kernel->getLoc()}, StringAttr::get(context, kMerged)));
}

bool isMerged(Operation *kernel) {
  auto loc = dyn_cast<FusedLocWith<StringAttr>>(kernel->getLoc());
  return loc && loc.getMetadata() == kMerged;
}

} // namespace tir::upstream
