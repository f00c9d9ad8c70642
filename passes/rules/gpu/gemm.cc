// Sees a product as a GEMM whose rows, columns and K may each span several axes. So a convolution
// is an implicit GEMM, with no copy of its windows.

#include "passes/rules/gpu/gemm.h"

#include "ir/gpu/matrix_product.h"

namespace tir::gpu {
using namespace mlir;

static bool usesAny(Expr index, const Points &points) {
  return index &&
         llvm::any_of(points.getAxes(), [&](AxisAttr axis) { return index.uses(axis.getVar()); });
}

Type Factor::getType() const { return getNarrow(value).getType(); }

bool Factor::isKMajor() const {
  LoadOp load = findMainLoad(getLoadsOf(value));
  return load && !usesAny(getInnermostIndex(load), outer);
}

std::optional<Gemm> Gemm::match(BlockOp block) {
  std::optional<Product> found = Product::match(block);
  if (!found || found->left.value.getType().isInteger(1) || getLoadsOf(found->left.value).empty() ||
      getLoadsOf(found->right.value).empty() || found->left.value == found->right.value)
    return std::nullopt;
  auto &[a, b] = *found;
  SmallVector<AxisAttr> batch, onlyA, onlyB;
  // The columns are the ones that lie closer in memory.
  bool hasColumnsOfA = false;
  for (AxisAttr axis : getSpatialAxesInMemoryOrder(block)) {
    bool inA = llvm::is_contained(a.axes, axis), inB = llvm::is_contained(b.axes, axis);
    (inA == inB ? batch : inA ? onlyA : onlyB).push_back(axis);
    if (inA != inB && !axis.getExtent().is(1))
      hasColumnsOfA = inA;
  }
  Points k(block, block.getReducingAxes());
  Gemm product{Points(block, batch),
               {block, a.value, 0, Points(block, onlyA), k},
               {block, b.value, 1, Points(block, onlyB), k}};
  if (hasColumnsOfA)
    std::swap(product.left, product.right);
  return product;
}

bool Gemm::suitsMatrixInstructions(const GpuDescription &gpu) const {
  Type type = left.getType();
  return gpu.hasTensorCores && gpu.warpSize == MatrixProduct::kLanes &&
         left.value.getType().isF32() && type == right.getType() &&
         (!type.isF32() || gpu.allowsTf32);
}

} // namespace tir::gpu
