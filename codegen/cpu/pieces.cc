// Moves each function into a module of its own, and numbers the symbols there.

#include "codegen/cpu/pieces.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Threading.h"

#include "codegen/cpu/digest.h"
#include "codegen/cpu/services.h"
#include "lowering/upstream/manifest.h"

using namespace mlir;

namespace tir::cpu {
namespace {

/// What a function needs from the rest of the module.
struct Needs {
  func::FuncOp function;
  /// The declarations of the symbols that it uses, and their names in the piece.
  llvm::MapVector<Operation *, StringAttr> symbols;
  bool hasChecks = false;
};

StringAttr addName(Piece &piece, StringAttr real) {
  auto name = StringAttr::get(real.getContext(), "tir_" + Twine(piece.realNames.size()));
  piece.realNames[name] = real.str();
  return name;
}

void numberSymbols(const SymbolTable &table, Needs &needs, Piece &piece) {
  auto rename = [&](FlatSymbolRefAttr symbol) {
    StringAttr &name = needs.symbols[table.lookup(symbol.getAttr())];
    if (!name)
      name = getServiceType(symbol.getContext(), symbol.getValue())
                 ? symbol.getAttr()
                 : addName(piece, symbol.getAttr());
    return FlatSymbolRefAttr::get(name);
  };
  needs.symbols[table.lookup(needs.function.getNameAttr())] =
      addName(piece, needs.function.getNameAttr());
  needs.function.walk([&](Operation *op) {
    ++piece.numOps;
    needs.hasChecks |= isa<cf::AssertOp>(op);
    if (auto call = dyn_cast<func::CallOp>(op))
      call.setCalleeAttr(rename(call.getCalleeAttr()));
    else if (auto global = dyn_cast<memref::GetGlobalOp>(op))
      global.setNameAttr(rename(global.getNameAttr()));
  });
}

/// A function may fail if it has a check, or calls one that may.
void markFallible(ArrayRef<Needs> all) {
  DenseMap<Operation *, SmallVector<Operation *>> users;
  SetVector<Operation *> fallible;
  for (const Needs &needs : all) {
    Operation *own = needs.symbols.front().first;
    for (Operation *used : llvm::make_first_range(needs.symbols))
      users[used].push_back(own);
    if (needs.hasChecks)
      fallible.insert(own);
  }
  for (size_t next = 0; next < fallible.size(); ++next) {
    fallible[next]->setAttr(kMayFailAttribute, UnitAttr::get(fallible[next]->getContext()));
    fallible.insert_range(users[fallible[next]]);
  }
}

void assemble(const SymbolTable &table, Needs &needs, Piece &piece) {
  // Every function must know whether scratch memory can move.
  if (Operation *service = table.lookup(kReserveScratchFunction))
    needs.symbols.try_emplace(service, SymbolTable::getSymbolName(service));
  piece.module = ModuleOp::create(needs.function.getLoc());
  for (auto [declaration, name] : llvm::drop_begin(needs.symbols)) {
    Operation *copy = declaration->clone();
    SymbolTable::setSymbolName(copy, name);
    piece.module->push_back(copy);
  }
  needs.function.setSymNameAttr(needs.symbols.front().second);
  piece.module->push_back(needs.function);
  piece.digest = getDigest(*piece.module);
}

} // namespace

std::string Piece::getRealName(StringRef symbol) const {
  StringRef stem = symbol.split('.').first;
  auto real = realNames.find(stem);
  return real == realNames.end() ? symbol.str() : real->second + symbol.substr(stem.size()).str();
}

std::vector<Piece> splitIntoPieces(ModuleOp module, StringRef suffix) {
  std::vector<Needs> needs;
  for (func::FuncOp function : module.getOps<func::FuncOp>()) {
    if (function.isExternal())
      continue;
    func::FuncOp definition = function.cloneWithoutRegions();
    definition.getBody().takeBody(function.getBody());
    function.setPrivate();
    needs.push_back({definition});
  }
  SymbolTable table(module);
  std::vector<Piece> pieces(needs.size());
  auto forEach = [&](auto step) {
    parallelFor(module.getContext(), 0, needs.size(),
                [&](size_t index) { step(table, needs[index], pieces[index]); });
  };
  forEach(numberSymbols);
  markFallible(needs);
  forEach(assemble);
  for (Piece &piece : pieces)
    for (auto &entry : piece.realNames)
      entry.second += suffix;
  return pieces;
}

} // namespace tir::cpu
