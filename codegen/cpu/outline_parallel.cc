// Moves the body of each parallel loop into a function that runs a range of its iterations.

#include "codegen/cpu/outline_parallel.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tir::cpu {
namespace {

/// What a loop takes from outside. Whatever is pure is computed again inside the task, so that LLVM
/// sees there the same constants, and the same objects behind views, as it would in serial code.
struct Surroundings {
  explicit Surroundings(scf::ParallelOp loop) {
    SetVector<Value> used;
    getUsedValuesDefinedAbove(loop.getRegion(), used);
    for (size_t next = 0; next < used.size(); ++next) {
      Operation *source = used[next].getDefiningOp();
      if (source && source->getNumRegions() == 0 && isMemoryEffectFree(source)) {
        recomputed.insert(source);
        used.insert_range(source->getOperands());
      } else {
        captures.push_back(used[next]);
      }
    }
  }

  SmallVector<Value> captures;
  DenseSet<Operation *> recomputed;
};

bool isArgumentOf(func::FuncOp function, Value value) {
  return isa<BlockArgument>(value) && value.getParentBlock() == &function.front();
}

/// The facts hold only if no capture can be another name for a second one.
void keepAliasFacts(func::FuncOp parent, ArrayRef<Value> captures, func::FuncOp task) {
  auto isOwnObject = [&](Value value) {
    return !isa<MemRefType>(value.getType()) || isArgumentOf(parent, value) ||
           value.getDefiningOp<memref::AllocaOp>();
  };
  if (!llvm::all_of(captures, isOwnObject))
    return;
  for (auto [position, value] : llvm::enumerate(captures)) {
    if (isArgumentOf(parent, value))
      task.setArgAttrs(position, parent.getArgAttrDict(cast<BlockArgument>(value).getArgNumber()));
    else if (isa<MemRefType>(value.getType()))
      task.setArgAttr(position, LLVM::LLVMDialect::getNoAliasAttrName(),
                      UnitAttr::get(task.getContext()));
  }
}

void fillTask(func::FuncOp task, scf::ParallelOp loop, const Surroundings &outside) {
  Location loc = loop.getLoc();
  auto builder = OpBuilder::atBlockBegin(task.addEntryBlock());
  IRMapping mapping;
  mapping.map(outside.captures, task.getArguments());
  loop->getParentOfType<func::FuncOp>().walk([&](Operation *op) {
    if (outside.recomputed.contains(op))
      builder.clone(*op, mapping);
  });

  ValueRange range = task.getArguments().take_back(2);
  Value one = arith::ConstantIndexOp::create(builder, loc, 1);
  auto serial = scf::ForOp::create(builder, loc, range[0], range[1], one);
  func::ReturnOp::create(builder, loc);

  mapping.map(loop.getInductionVars().front(), serial.getInductionVar());
  for (Operation &op : loop.getBody()->without_terminator()) {
    // Inside the loop, an alloca would grow the stack with each iteration.
    builder.setInsertionPoint(isa<memref::AllocaOp>(op) ? serial
                                                        : serial.getBody()->getTerminator());
    builder.clone(op, mapping);
  }
}

func::FuncOp outline(scf::ParallelOp loop, SymbolTable &symbols) {
  auto parent = loop->getParentOfType<func::FuncOp>();
  Surroundings outside(loop);
  SmallVector<Value> operands = outside.captures;
  operands.append({loop.getLowerBound().front(), loop.getUpperBound().front()});

  OpBuilder builder(loop);
  auto task = func::FuncOp::create(loop.getLoc(), (parent.getName() + ".task").str(),
                                   builder.getFunctionType(ValueRange(operands).getTypes(), {}));
  task.setPrivate();
  symbols.insert(task, Block::iterator(parent));
  keepAliasFacts(parent, outside.captures, task);
  fillTask(task, loop, outside);

  func::CallOp::create(builder, loop.getLoc(), task, operands);
  loop.erase();
  return task;
}

} // namespace

std::vector<std::string> outlineParallelLoops(ModuleOp module) {
  SmallVector<scf::ParallelOp> loops;
  module.walk([&](scf::ParallelOp loop) { loops.push_back(loop); });
  SymbolTable symbols(module);
  std::vector<std::string> tasks;
  for (scf::ParallelOp loop : loops)
    tasks.push_back(outline(loop, symbols).getName().str());
  return tasks;
}

} // namespace tir::cpu
