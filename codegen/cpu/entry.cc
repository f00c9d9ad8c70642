// Spreads the arrays of a call over a function's arguments, or has the function read them itself.

#include "codegen/cpu/entry.h"

#include <cstddef>

#include "llvm/IR/IRBuilder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include "codegen/cpu/abi_fields.h"
#include "runtime/abi.h"

using namespace mlir;

namespace tir::cpu {
namespace {

using ParamKind = Manifest::Param::Kind;

constexpr size_t kMaxArguments = 256;

/// Where the runtime puts an argument.
struct Slot {
  enum Kind { Buffer, Scalar, Symbol } kind;
  /// In the array of symbols, or else in that of data.
  size_t position;
};

/// For each argument of the function's code, up to its workspace.
SmallVector<Slot> getSlots(const Manifest::Function &function) {
  auto isParameter = [](const Manifest::Param &x) { return x.kind == ParamKind::Parameter; };
  SmallVector<Slot> slots;
  size_t nextOther = 0;
  size_t nextParameter = function.inputs.size() + function.outputs.size() -
                         llvm::count_if(function.inputs, isParameter);
  for (const auto &param : llvm::concat<const Manifest::Param>(function.inputs, function.outputs)) {
    size_t position = isParameter(param) ? nextParameter++ : nextOther++;
    if (param.kind != ParamKind::Size)
      slots.push_back({param.kind == ParamKind::Scalar ? Slot::Scalar : Slot::Buffer, position});
  }
  for (size_t position = 0; position < function.symbols.size(); ++position)
    slots.push_back({Slot::Symbol, position});
  return slots;
}

/// Replaces arguments by the three of `Arrays`.
class ArrayReader {
public:
  explicit ArrayReader(ModuleOp module) : symbols(module) {
    module.walk([&](func::CallOp call) { ++numCalls[call.getCalleeAttr().getAttr()]; });
  }

  void rewrite(StringRef entry, ArrayRef<Slot> all) {
    auto function = symbols.lookup<func::FuncOp>(entry);
    Slots slots;
    for (auto [slot, argument] : llvm::zip_first(all, function.getArguments()))
      if (slot.kind != Slot::Scalar)
        slots.try_emplace(argument, slot);
    if (slots.size() > kMaxArguments)
      rewrite(function, slots);
  }

private:
  using Slots = DenseMap<Value, Slot>;

  /// No op makes a memref of an address, so a buffer is a view of the memory that starts at `null`.
  /// LLVM never sees that it is null, since the TirEntry that passes it is in another piece.
  struct Arrays {
    Value data, symbols, null;
  };

  /// Returns the positions of the arguments that have gone.
  BitVector rewrite(func::FuncOp function, const Slots &slots) {
    Builder builder(function);
    auto append = [&](int bits) {
      (void)function.insertArgument(function.getNumArguments(),
                                    MemRefType::get({0}, builder.getIntegerType(bits)), {},
                                    function.getLoc());
      return function.getArguments().back();
    };
    Arrays arrays{append(64), append(64), append(8)};
    function.walk([&](func::CallOp call) { handOn(call, slots, arrays); });

    BitVector gone(function.getNumArguments());
    for (BlockArgument argument : function.getArguments()) {
      auto slot = slots.find(argument);
      if (slot == slots.end())
        continue;
      gone.set(argument.getArgNumber());
      for (OpOperand &use : llvm::make_early_inc_range(argument.getUses())) {
        ImplicitLocOpBuilder here(function.getLoc(),
                                  function.front().findAncestorOpInBlock(*use.getOwner()));
        use.set(read(here, arrays, slot->second, argument.getType()));
      }
    }
    (void)function.eraseArguments(gone);
    return gone;
  }

  /// The parts of a long function read the arrays too. A kernel would lose its `llvm.noalias`.
  void handOn(func::CallOp call, const Slots &slots, const Arrays &arrays) {
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    if (callee.isExternal() || callee.getArgAttrsAttr() || numCalls[callee.getNameAttr()] > 1)
      return;
    Slots inner;
    for (auto [operand, argument] : llvm::zip(call.getOperands(), callee.getArguments()))
      if (auto slot = slots.find(operand); slot != slots.end())
        inner.try_emplace(argument, slot->second);
    call.getOperandsMutable().append({arrays.data, arrays.symbols, arrays.null});
    call->eraseOperands(rewrite(callee, inner));
  }

  static Value read(ImplicitLocOpBuilder &builder, const Arrays &arrays, Slot slot, Type type) {
    Value position = arith::ConstantIndexOp::create(builder, int64_t(slot.position));
    Value array = slot.kind == Slot::Symbol ? arrays.symbols : arrays.data;
    Value number = memref::LoadOp::create(builder, array, position);
    number = arith::IndexCastOp::create(builder, builder.getIndexType(), number);
    if (slot.kind == Slot::Symbol)
      return number;
    return memref::ViewOp::create(builder, type, arrays.null, number, ValueRange());
  }

  SymbolTable symbols;
  DenseMap<StringAttr, int64_t> numCalls;
};

} // namespace

void passArraysToLongEntries(ModuleOp module, const Manifest &manifest) {
  std::optional<ArrayReader> reader;
  for (const Manifest::Function &function : manifest.functions)
    if (SmallVector<Slot> slots = getSlots(function); slots.size() > kMaxArguments)
      (reader ? *reader : reader.emplace(module)).rewrite(function.entry, slots);
}

llvm::Function *createEntry(llvm::Module &module, const Manifest::Function &function) {
  llvm::Function *code = module.getFunction(function.entry);
  llvm::IRBuilder<> builder(module.getContext());
  llvm::PointerType *pointer = builder.getPtrTy();
  auto *entry = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), {pointer, pointer, pointer}, /*isVarArg=*/false),
      llvm::Function::InternalLinkage, function.entry + ".entry", module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", entry));
  llvm::Value *call = entry->getArg(0), *data = entry->getArg(1), *symbols = entry->getArg(2);

  SmallVector<Slot> slots = getSlots(function);
  bool takesArrays = code->arg_size() < slots.size();
  SmallVector<llvm::Value *> arguments;
  for (auto [kind, position] : slots) {
    if (takesArrays && kind != Slot::Scalar)
      continue;
    llvm::Type *type = code->getArg(arguments.size())->getType();
    llvm::Value *address =
        fieldAddress(builder, kind == Slot::Symbol ? symbols : data, position * sizeof(int64_t));
    if (kind == Slot::Scalar)
      address = builder.CreateLoad(pointer, address);
    arguments.push_back(builder.CreateLoad(type, address));
  }
  arguments.push_back(loadPointer(builder, call, offsetof(TirCall, workspace)));
  if (takesArrays)
    arguments.append({data, symbols, llvm::ConstantPointerNull::get(pointer)});
  arguments.append({call, loadPointer(builder, call, offsetof(TirCall, scratch))});
  builder.CreateCall(code, arguments);
  builder.CreateRetVoid();
  return entry;
}

} // namespace tir::cpu
