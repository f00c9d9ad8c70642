// Sees several indices that are the digits of one number as that number.

#include "passes/analysis/joined_indices.h"

#include "llvm/ADT/IntEqClasses.h"

#include "ir/tir/scope.h"

namespace tir {
using namespace mlir;

static Analyzer getAnalyzerOf(const Access &access) {
  return access.isWrite ? getAnalyzerIn(access.op->getRegion(0)) : getAnalyzerAt(access.op);
}

DimSets findJoinedDims(const Access &access) {
  Analyzer analyzer = getAnalyzerOf(access);
  llvm::IntEqClasses classes(access.indices.size());
  DenseMap<Expr, size_t> firstDims;
  for (auto [dim, index] : llvm::enumerate(access.indices)) {
    llvm::SetVector<Expr> symbols;
    index.collectSymbols(symbols);
    for (Expr symbol : symbols)
      if (analyzer.isBound(symbol))
        classes.join(dim, firstDims.try_emplace(symbol, dim).first->second);
  }
  classes.compress();
  DimSets sets(classes.getNumClasses());
  for (size_t dim : llvm::seq(access.indices.size()))
    sets[classes[dim]].push_back(dim);
  return sets;
}

SmallVector<Expr> joinIndices(const Access &access, const DimSets &sets) {
  Analyzer analyzer = getAnalyzerOf(access);
  SmallVector<Expr> origin = getOrigin(access.buffer);
  return llvm::map_to_vector(sets, [&](ArrayRef<int64_t> dims) {
    Expr joined = access.indices[dims.front()];
    for (int64_t dim : dims.drop_front()) {
      Expr size = access.buffer.getType().getShape()[dim],
           digit = access.indices[dim] - origin[dim];
      // The simplifier would need a proof that the size is not 0, but an element lies within it.
      bool areDigits = digit.getKind() == Expr::Kind::Mod && digit.getOperands()[1] == size &&
                       joined == floorDiv(digit.getOperands()[0], size);
      joined = areDigits ? digit.getOperands()[0] : joined * size + digit;
    }
    return dims.size() > 1 ? analyzer.simplify(joined) : joined;
  });
}

} // namespace tir
