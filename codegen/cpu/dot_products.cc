// Selects x86's instructions that sum several products of narrow integers in each lane.

#include "codegen/cpu/dot_products.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tir::cpu {

/// Whether it is the product of a matrix with a vector, added to a vector of i32.
static bool isMatrixByVector(vector::ContractionOp contract) {
  AffineExpr lane, position;
  bindDims(contract.getContext(), lane, position);
  return contract.getKind() == vector::CombiningKind::ADD &&
         getElementTypeOrSelf(contract.getType()).isInteger(32) &&
         contract.getIndexingMapsArray() ==
             AffineMap::inferFromExprList(
                 ArrayRef<ArrayRef<AffineExpr>>{{lane, position}, {position}, {lane}},
                 contract.getContext());
}

static std::string getIntrinsic(int64_t depth, int64_t bits) {
  if (depth == 4)
    return "llvm.x86.avx512.vpdpbusd." + std::to_string(bits);
  return bits == 512   ? "llvm.x86.avx512.pmaddw.d.512"
         : bits == 256 ? "llvm.x86.avx2.pmadd.wd"
                       : "llvm.x86.sse2.pmadd.wd";
}

static void select(vector::ContractionOp contract, const Processor &processor) {
  auto matrix = contract.getLhs().getDefiningOp<arith::ExtSIOp>();
  auto groups = matrix ? matrix.getIn().getDefiningOp<vector::ShapeCastOp>() : nullptr;
  Operation *row = contract.getRhs().getDefiningOp();
  if (!groups || !row || !isMatrixByVector(contract))
    return;
  VectorType narrow = groups.getSourceVectorType();
  int64_t depth = cast<VectorType>(contract.getRhs().getType()).getNumElements();
  int64_t bits = contract.getLhsType().getDimSize(0) * 32;
  bool exists = narrow.getRank() == 1 && narrow.getElementTypeBitWidth() * depth == 32 &&
                depth <= processor.getDotDepth() && llvm::is_contained({128, 256, 512}, bits) &&
                bits <= processor.getVectorBytes() * 8 &&
                (depth == 4 ? isa<arith::ExtUIOp>(row) : isa<arith::ExtSIOp>(row)) &&
                getElementTypeOrSelf(row->getOperand(0)) == narrow.getElementType();
  if (!exists)
    return;

  ImplicitLocOpBuilder builder(contract.getLoc(), contract);
  Type wide = contract.getType();
  Value word = vector::BitCastOp::create(builder, VectorType::get(1, builder.getI32Type()),
                                         row->getOperand(0));
  Value repeated =
      vector::BitCastOp::create(builder, narrow, vector::BroadcastOp::create(builder, wide, word));
  SmallVector<Value> operands = {repeated, groups.getSource()};
  if (depth == 4)
    operands.insert(operands.begin(), contract.getAcc());
  Value sums = LLVM::CallIntrinsicOp::create(
                   builder, wide, builder.getStringAttr(getIntrinsic(depth, bits)), operands)
                   .getResult(0);
  if (depth == 2)
    sums = arith::AddIOp::create(builder, contract.getAcc(), sums);
  contract.replaceAllUsesWith(sums);
  for (Operation *op : {&*contract, &*matrix, &*groups, row})
    if (op->use_empty())
      op->erase();
}

void selectDotProducts(ModuleOp module, const Processor &processor) {
  module.walk([&](vector::ContractionOp contract) { select(contract, processor); });
}

} // namespace tir::cpu
