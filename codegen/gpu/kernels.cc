// Outlines a module's launches from the code of the host, as kernels.

#include "codegen/gpu/kernels.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

#include "lowering/upstream/manifest.h"
#include "lowering/upstream/places.h"

using namespace mlir;
using mlir::gpu::LaunchOp;

namespace tir::gpu {
namespace {

/// Emits, before an op of the host, calls of the runtime and the words that they take.
class HostBuilder : public ImplicitLocOpBuilder {
public:
  explicit HostBuilder(Operation *op) : ImplicitLocOpBuilder(op->getLoc(), op), op(op) {}

  Value index(int64_t value) { return arith::ConstantIndexOp::create(*this, value); }
  Value address(Value memory) {
    return memref::ExtractAlignedPointerAsIndexOp::create(*this, memory);
  }

  Value allocate(int64_t count, Type type) {
    InsertionGuard guard(*this);
    setInsertionPointToStart(&op->getParentOfType<func::FuncOp>().front());
    return memref::AllocaOp::create(*this, MemRefType::get(count, type));
  }

  Value toWord(Value value) {
    if (isa<MemRefType>(value.getType()))
      value = address(value);
    Type type = value.getType();
    if (type.isIndex())
      return arith::IndexCastOp::create(*this, getI64Type(), value);
    if (type.isFloat())
      value = arith::BitcastOp::create(*this, getIntegerType(type.getIntOrFloatBitWidth()), value);
    return value.getType().isInteger(64) ? value
                                         : arith::ExtUIOp::create(*this, getI64Type(), value);
  }

  void call(StringRef service, ValueRange arguments) {
    auto module = op->getParentOfType<ModuleOp>();
    FunctionType type = getServiceType(getContext(), service);
    if (!module.lookupSymbol(service)) {
      auto top = ImplicitLocOpBuilder::atBlockBegin(getLoc(), module.getBody());
      func::FuncOp::create(top, service, type).setPrivate();
    }
    Value result = func::CallOp::create(*this, service, type.getResults(), arguments).getResult(0);
    Value isDone = arith::CmpIOp::create(*this, arith::CmpIPredicate::ne, result, index(0));
    cf::AssertOp::create(*this, isDone, upstream::describePlace(op) + ": the device failed");
  }

private:
  Operation *op;
};

Value fromWord(ImplicitLocOpBuilder &builder, Value word, Type type) {
  if (word.getType() == type)
    return word;
  if (type.isIndex())
    return arith::IndexCastOp::create(builder, type, word);
  if (unsigned bits = type.getIntOrFloatBitWidth(); bits < 64)
    word = arith::TruncIOp::create(builder, builder.getIntegerType(bits), word);
  return type.isFloat() ? arith::BitcastOp::create(builder, type, word) : word;
}

bool isOnStack(Value memory) {
  while (auto cast = memory.getDefiningOp<memref::ReinterpretCastOp>())
    memory = cast.getSource();
  return memory.getDefiningOp<memref::AllocaOp>();
}

/// Takes the element of a load or a store through the host's stack.
template <typename AccessOp>
void moveThroughStack(AccessOp access) {
  if (isOnStack(access.getMemRef()))
    return;
  HostBuilder builder(access);
  Type type = access.getMemRefType().getElementType();
  Value slot = builder.allocate(1, type), bytes = builder.index(type.getIntOrFloatBitWidth() / 8);
  Value offset = arith::MulIOp::create(builder, access.getIndices().front(), bytes);
  Value onDevice = arith::AddIOp::create(builder, builder.address(access.getMemRef()), offset);
  Value onHost = builder.address(slot);
  access.getMemrefMutable().assign(slot);
  access.getIndicesMutable().assign(builder.index(0));
  if constexpr (std::is_same_v<AccessOp, memref::LoadOp>)
    return builder.call(kReadDeviceFunction, {onHost, onDevice, bytes});
  builder.setInsertionPointAfter(access);
  builder.call(kWriteDeviceFunction, {onDevice, onHost, bytes});
}

/// Puts the rest of the assertion's block under its condition. What that would have given is 0.
void skipRestOnFailure(cf::AssertOp assertion, Value flag, int64_t number) {
  Block *block = assertion->getBlock();
  Operation *end = block->getTerminator();
  ImplicitLocOpBuilder builder(assertion.getLoc(), assertion);
  auto branch = scf::IfOp::create(builder, end->getOperandTypes(), assertion.getArg(),
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  branch.thenBlock()->getOperations().splice(branch.thenBlock()->end(), block->getOperations(),
                                             std::next(assertion->getIterator()),
                                             end->getIterator());
  builder.setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(builder, end->getOperands());
  end->setOperands(branch.getResults());

  builder.setInsertionPointToEnd(branch.elseBlock());
  func::CallOp::create(builder, kFailFunction, TypeRange(),
                       {flag, arith::ConstantIntOp::create(builder, number, 32)});
  scf::YieldOp::create(builder,
                       llvm::map_to_vector(branch.getResultTypes(), [&](Type type) -> Value {
                         return arith::ConstantOp::create(builder, builder.getZeroAttr(type));
                       }));
  assertion.erase();
}

func::CallOp getTensorMap(Value value) {
  auto call = value.getDefiningOp<func::CallOp>();
  return call && call.getCallee().starts_with(kMapTensorFunction) ? call : nullptr;
}

class Extractor {
public:
  Extractor(Location loc, DeviceCode &device)
      : kernels(ModuleOp::create(loc)), device(device),
        flagType(MemRefType::get({0}, IntegerType::get(loc.getContext(), 32))) {}

  void extract(LaunchOp launch) {
    SetVector<Value> used;
    getUsedValuesDefinedAbove(launch.getBody(), used);
    SmallVector<Value> constants, captures;
    for (Value value : used)
      (matchPattern(value, m_Constant()) ? constants : captures).push_back(value);

    DeviceCode::Kernel &described = device.kernels.emplace_back();
    described.name = makeName(launch);
    described.threads = getConstantIntValue(launch.getBlockSizeX()).value_or(1);
    SmallVector<Value> values;
    for (Value value : captures) {
      described.arguments += isa<MemRefType>(value.getType()) ? 'p' : 'w';
      if (func::CallOp map = getTensorMap(value)) {
        llvm::append_range(values, map.getOperands());
        described.arguments.append(map.getNumOperands() - 1, 'm');
      } else {
        values.push_back(value);
      }
    }
    func::FuncOp kernel = createKernel(launch, described, captures, constants);
    replaceAssertions(kernel, described);

    HostBuilder builder(launch);
    Value words = builder.allocate(std::ssize(values), builder.getI64Type());
    for (auto [position, value] : llvm::enumerate(values))
      memref::StoreOp::create(builder, builder.toWord(value), words, builder.index(position));
    words = memref::ReinterpretCastOp::create(builder, MemRefType::get({0}, builder.getI64Type()),
                                              words, /*offset=*/0, ArrayRef<int64_t>{0},
                                              ArrayRef<int64_t>{1});
    builder.call(kLaunchFunction,
                 {builder.index(device.kernels.size() - 1), launch.getGridSizeX(), words});
    launch.erase();
    for (Value value : captures)
      if (func::CallOp map = getTensorMap(value); map && map->use_empty())
        map.erase();
  }

  OwningOpRef<ModuleOp> kernels;

private:
  /// The end of the function's generated name tells a reader what the kernel does.
  std::string makeName(LaunchOp launch) const {
    StringRef hint = launch->getParentOfType<func::FuncOp>().getName();
    hint = hint.split('_').second.split('_').second.take_while(
        [](char c) { return llvm::isAlnum(c) || c == '_'; });
    return ("kernel" + Twine(device.kernels.size() - 1) + "_" + hint).str();
  }

  func::FuncOp createKernel(LaunchOp launch, const DeviceCode::Kernel &described,
                            ArrayRef<Value> captures, ArrayRef<Value> constants) {
    auto top = ImplicitLocOpBuilder::atBlockEnd(launch.getLoc(), kernels->getBody());
    auto types = llvm::map_to_vector(captures, [&](Value value) -> Type {
      return isa<MemRefType>(value.getType()) ? value.getType() : top.getI64Type();
    });
    auto kernel = func::FuncOp::create(top, described.name, top.getFunctionType(types, {}));
    top.setInsertionPoint(kernel);
    Block *body = kernel.addEntryBlock();
    auto builder = ImplicitLocOpBuilder::atBlockEnd(launch.getLoc(), body);
    auto replace = [&](Value from, Value to) {
      replaceAllUsesInRegionWith(from, to, launch.getBody());
    };

    for (auto [position, tile] : llvm::enumerate(launch.getWorkgroupAttributions())) {
      auto global = memref::GlobalOp::create(
          top, (described.name + "_shared" + Twine(position)).str(), top.getStringAttr("private"),
          cast<MemRefType>(tile.getType()), top.getUnitAttr(), /*constant=*/false,
          top.getI64IntegerAttr(kDeviceAlignment));
      replace(tile, memref::GetGlobalOp::create(builder, tile.getType(), global.getName()));
    }
    for (Value constant : constants)
      replace(constant, builder.clone(*constant.getDefiningOp())->getResult(0));
    for (auto [value, argument] : llvm::zip(captures, body->getArguments()))
      replace(value, fromWord(builder, argument, value.getType()));
    auto x = mlir::gpu::Dimension::x;
    int64_t groups = getConstantIntValue(launch.getGridSizeX()).value_or(INT32_MAX);
    replace(launch.getBlockIds().x,
            mlir::gpu::BlockIdOp::create(
                builder, x, builder.getIndexAttr(std::clamp<int64_t>(groups, 1, INT32_MAX))));
    replace(launch.getThreadIds().x,
            mlir::gpu::ThreadIdOp::create(builder, x, builder.getIndexAttr(described.threads)));

    Block &source = launch.getBody().front();
    body->getOperations().splice(body->end(), source.getOperations(), source.begin(),
                                 std::prev(source.end()));
    func::ReturnOp::create(builder);
    for (BlockArgument argument : body->getArguments())
      if (isa<MemRefType>(argument.getType()) &&
          llvm::none_of(argument.getUsers(), [&](auto *user) {
            return hasEffect<MemoryEffects::Write>(user, argument);
          }))
        kernel.setArgAttr(argument.getArgNumber(), kReadOnlyAttribute, builder.getUnitAttr());
    return kernel;
  }

  void replaceAssertions(func::FuncOp kernel, DeviceCode::Kernel &described) {
    SmallVector<cf::AssertOp> assertions;
    kernel.walk([&](cf::AssertOp assertion) { assertions.push_back(assertion); });
    if (assertions.empty())
      return;
    if (device.failures.empty()) {
      auto top = ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), kernels->getBody());
      func::FuncOp::create(top, kFailFunction,
                           top.getFunctionType({flagType, top.getI32Type()}, {}))
          .setPrivate();
    }
    described.arguments += 'f';
    (void)kernel.insertArgument(kernel.getNumArguments(), flagType, {}, kernel.getLoc());
    for (cf::AssertOp assertion : assertions) {
      if (device.failures.empty() || device.failures.back() != assertion.getMsg())
        device.failures.push_back(assertion.getMsg().str());
      skipRestOnFailure(assertion, kernel.getArguments().back(), std::ssize(device.failures));
    }
  }

  DeviceCode &device;
  MemRefType flagType;
};

} // namespace

OwningOpRef<ModuleOp> extractKernels(ModuleOp host, DeviceCode &device) {
  Extractor extractor(host.getLoc(), device);
  host.walk([&](LaunchOp launch) { extractor.extract(launch); });
  for (auto function : llvm::make_early_inc_range(host.getOps<func::FuncOp>()))
    if (function.isExternal() && function.getName().starts_with(kGpuServicePrefix))
      function->moveBefore(extractor.kernels->getBody(), extractor.kernels->begin());
  return std::move(extractor.kernels);
}

void reachThroughRuntime(ModuleOp host) {
  host.walk(moveThroughStack<memref::LoadOp>);
  host.walk(moveThroughStack<memref::StoreOp>);
}

} // namespace tir::gpu
