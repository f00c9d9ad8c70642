// Keeps the names of a function, so that finding one or making one needs no walk.

#include "llvm/ADT/StringExtras.h"

#include "ir/tir/scope.h"
#include "passes/schedule/schedule.h"

namespace tir {
using namespace mlir;

/// A function binds all the symbols that it uses, so its binders have all the names.
static SmallVector<Expr> getBoundSymbols(Operation *statement) {
  SmallVector<Expr> symbols = getBoundSizes(statement);
  auto addVariables = [&](Operation *op) {
    llvm::append_range(symbols, llvm::make_first_range(getBoundVariables(op)));
  };
  if (auto function = dyn_cast<FuncOp>(statement)) {
    symbols = function.getSymbols();
    llvm::append_range(symbols, function.getFoundSymbols());
  } else if (isa<BlockOp>(statement)) {
    statement->walk(addVariables);
  } else {
    addVariables(statement);
  }
  return symbols;
}

void NameIndex::readOnce() {
  if (!std::exchange(isRead, true))
    updateAll(function);
}

void NameIndex::updateAll(Operation *statement) {
  statement->walk<WalkOrder::PreOrder>([&](Operation *op) {
    update(op);
    return isa<BlockOp>(op) ? WalkResult::skip() : WalkResult::advance();
  });
}

SmallVector<Operation *> NameIndex::find(Kind kind, StringRef name) {
  readOnce();
  auto found = holders[kind].find(name);
  return found == holders[kind].end() ? SmallVector<Operation *>() : llvm::to_vector(found->second);
}

std::string NameIndex::findUnused(Kind kind, const Twine &hint) {
  readOnce();
  std::string stem = hint.str();
  if (!holders[kind].contains(stem))
    return stem;
  auto &[tried, maybeFree] = suffixes[kind][stem];
  for (;; maybeFree.erase(maybeFree.begin())) {
    if (maybeFree.empty())
      maybeFree.insert(++tried);
    std::string name = stem + "_" + std::to_string(*maybeFree.begin());
    if (!holders[kind].contains(name))
      return name;
  }
}

void NameIndex::update(Operation *statement) {
  if (!isRead)
    return;
  remove(statement);
  auto add = [&](Kind kind, StringRef name) {
    if (holders[kind][name].insert(statement).second)
      held[statement].emplace_back(kind, name);
  };
  if (auto block = dyn_cast<BlockOp>(statement))
    add(Blocks, block.getName());
  for (Expr symbol : getBoundSymbols(statement))
    add(Symbols, symbol.getName());
}

void NameIndex::remove(Operation *statement) {
  for (auto [kind, name] : held.lookup(statement)) {
    auto &others = holders[kind][name];
    others.erase(statement);
    if (!others.empty())
      continue;
    holders[kind].erase(name);
    auto [stem, digits] = name.rsplit('_');
    if (unsigned suffix = 0;
        llvm::to_integer(digits, suffix, 10) && suffix > 0 && suffix <= suffixes[kind][stem].tried)
      suffixes[kind][stem].maybeFree.insert(suffix);
  }
  held.erase(statement);
}

} // namespace tir
