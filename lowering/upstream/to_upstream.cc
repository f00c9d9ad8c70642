// Lowers a module of kernels to upstream dialects, and writes its manifest.

#include "llvm/ADT/StringExtras.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Threading.h"

#include "ir/annotations/keys.h"
#include "ir/tir/parameters.h"
#include "ir/tir/scope.h"
#include "ir/tir/syntax.h"
#include "lowering/upstream/function.h"
#include "lowering/upstream/long_functions.h"
#include "lowering/upstream/lowerable.h"
#include "lowering/upstream/passes.h"

using namespace mlir;

namespace tir {

#define GEN_PASS_DEF_TIRTOUPSTREAM
#include "lowering/upstream/passes.h.inc"

namespace {

using upstream::Program;

/// Unique by its number. The rest is for those who read assembly or a profile.
std::string makeIdentifier(StringRef kind, size_t number, StringRef name) {
  constexpr size_t kMaxHint = 40;
  std::string hint = name.take_front(kMaxHint).str();
  std::ranges::replace_if(hint, [](char c) { return !llvm::isAlnum(c); }, '_');
  return ("tir_" + kind + Twine(number) + "_" + hint).str();
}

Manifest::Param describeArgument(FuncOp function, BlockArgument argument, const Twine &fallback) {
  StringRef given = getArgumentName(function, argument.getArgNumber());
  std::string name = given.empty() ? fallback.str() : given.str();
  using enum Manifest::Param::Kind;
  if (auto buffer = dyn_cast<BufferType>(argument.getType()))
    return {name, isParameter(argument) ? Parameter : Tensor, buffer.getElementType(),
            buffer.getPhysicalShape()};
  return {name, Scalar, argument.getType(), SmallVector<Expr>()};
}

/// The runtime refuses a negative size of an output before the call, when it cannot tell the cause.
/// So where a model's node checks that size before anything uses the output, the runtime is given 0
/// in its place, and the call fails at that node.
void leaveNegativeSizesToNodes(FuncOp source, MutableArrayRef<Manifest::Param> outputs) {
  DenseMap<Expr, AssertOp> checks;
  for (AssertOp assertion : source.getOps<AssertOp>())
    if (assertion.getLoc()->findInstanceOf<NameLoc>())
      for (Expr part : assertion.getCondition().getNonNegative())
        checks.try_emplace(part, assertion);
  for (auto [output, described] : llvm::zip(source.getOutputs(), outputs)) {
    for (Expr &size : described.shape) {
      AssertOp check = checks.lookup(size);
      auto isLater = [&](Operation *user) {
        return check->isBeforeInBlock(source.getBody()->findAncestorOpInBlock(*user));
      };
      if (check && !size.isSymbol() && llvm::all_of(output.getUsers(), isLater))
        size = max(size, 0);
    }
  }
}

Manifest::Function describeFunction(FuncOp source, StringRef entry) {
  Manifest::Function function;
  function.name = source.getName();
  function.entry = entry;
  function.symbols = source.getSymbols();
  function.finds.assign(source.getFoundSymbols());
  for (auto [position, input] : llvm::enumerate(source.getInputs()))
    function.inputs.push_back(describeArgument(source, input, "input" + Twine(position)));
  for (Expr size : source.getSizes())
    function.inputs.push_back({size.getName().str(), Manifest::Param::Kind::Size,
                               IntegerType::get(source.getContext(), 64), SmallVector<Expr>()});
  for (auto [position, output] : llvm::enumerate(source.getOutputs()))
    function.outputs.push_back(describeArgument(source, output, "output" + Twine(position)));
  leaveNegativeSizesToNodes(source, function.outputs);
  function.workspaceBytes = *source.getWorkspace();
  function.scratchBytes = *source.getScratch();
  return function;
}

class ModuleLowering {
public:
  ModuleLowering(ModuleOp module, TargetDescription target, bool reference)
      : module(module), program(module, std::move(target), reference), lowered(*program.lowered) {}

  /// Leaves the module's functions in place if it fails.
  LogicalResult run();

private:
  /// Prepares a function, and declares what it uses.
  void survey(FuncOp source);
  void placeConstant(ConstantOp constant);
  LogicalResult defineCallees();
  void declareServices();

  ModuleOp module;
  Program program;
  ModuleOp lowered;
  Manifest manifest;
  SmallVector<FuncOp> callees;
};

void ModuleLowering::survey(FuncOp source) {
  if (!program.reference)
    simplifyExprs(source);
  source.walk([&](ConstantOp constant) { placeConstant(constant); });
  source.walk([&](CallOp call) {
    auto callee = program.sources.lookup<FuncOp>(call.getCallee());
    func::FuncOp &function = program.callees[callee];
    if (function)
      return;
    function = upstream::declareFunction(
        callee, makeIdentifier("kernel", callees.size(), callee.getName()));
    function.setPrivate();
    lowered.push_back(function);
    callees.push_back(callee);
  });
}

void ModuleLowering::placeConstant(ConstantOp constant) {
  auto offset = static_cast<int64_t>(llvm::alignTo(program.weightsBytes, Manifest::kAlignment));
  if (constant->use_empty() ||
      !program.constantOffsets.try_emplace(constant.getValue(), offset).second)
    return;
  BufferType type = constant.getType();
  manifest.constants.push_back(
      {constant.getValue(), type.getElementType(), offset, *type.getSizeInBytes().getConstant()});
  program.weightsBytes = manifest.getWeightsBytes();
}

/// Most kernels change nothing but their own function, and so can be lowered at the same time.
LogicalResult ModuleLowering::defineCallees() {
  auto define = [&](FuncOp source) {
    return upstream::defineFunction(program, source, program.callees.lookup(source));
  };
  auto findShared = [](Operation *op) {
    return WalkResult(failure(isa<PrintOp, CallExternOp>(op)));
  };
  SmallVector<FuncOp> independent;
  for (FuncOp source : callees) {
    if (!source.walk(findShared).wasInterrupted())
      independent.push_back(source);
    else if (failed(define(source)))
      return failure();
  }
  return failableParallelForEach(module.getContext(), independent, define);
}

void ModuleLowering::declareServices() {
  auto builder = ImplicitLocOpBuilder::atBlockBegin(module.getLoc(), lowered.getBody());
  Type byte = builder.getI8Type();
  if (!manifest.constants.empty())
    memref::GlobalOp::create(builder, kWeightsGlobal, builder.getStringAttr("private"),
                             MemRefType::get(program.weightsBytes, byte), Attribute(),
                             /*constant=*/true, builder.getI64IntegerAttr(Manifest::kAlignment));
  DenseMap<std::pair<StringRef, Type>, func::FuncOp> services;
  lowered.walk([&](func::CallOp call) {
    std::string name = call.getCallee().str();
    if (StringRef(name).starts_with(kGpuServicePrefix))
      name += "." + std::to_string(services.size());
    else if (!getServiceType(call.getContext(), name))
      return;
    func::FuncOp &service = services[{call.getCallee(), call.getCalleeType()}];
    if (!service) {
      service = func::FuncOp::create(builder, name, call.getCalleeType());
      service.setPrivate();
    }
    call.setCallee(service.getName());
  });
  for (auto [name, number] : program.externals)
    manifest.externals.push_back({name.str()});
}

LogicalResult ModuleLowering::run() {
  SmallVector<FuncOp> entries = llvm::filter_to_vector(
      module.getOps<FuncOp>(), [](FuncOp source) { return source.isPublic(); });
  for (FuncOp source : entries)
    survey(source);
  // The list grows on the way.
  for (size_t next = 0; next < callees.size(); ++next) // NOLINT(modernize-loop-convert)
    survey(callees[next]);

  if (failed(defineCallees()))
    return failure();
  for (auto [number, source] : llvm::enumerate(entries)) {
    func::FuncOp entry =
        upstream::declareFunction(source, makeIdentifier("entry", number, source.getName()));
    lowered.push_back(entry);
    Manifest::Function &described =
        manifest.functions.emplace_back(describeFunction(source, entry.getName()));
    if (isSet(kPrepare, source))
      manifest.prepare = described.name;
    if (failed(upstream::defineFunction(program, source, entry, &described.kernelCalls)))
      return failure();
  }
  for (func::FuncOp function : llvm::to_vector(lowered.getOps<func::FuncOp>()))
    upstream::splitLongFunction(function);
  declareServices();

  for (ModuleOp offloaded : llvm::make_early_inc_range(module.getOps<ModuleOp>()))
    offloaded->moveBefore(lowered.getBody(), lowered.end());
  module.getBodyRegion().takeBody(lowered.getBodyRegion());
  manifest.attachTo(module);
  return success();
}

struct ToUpstreamPass : impl::TirToUpstreamBase<ToUpstreamPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(lower(getOperation())))
      signalPassFailure();
  }

  LogicalResult lower(ModuleOp module) {
    if (module->hasAttr(Manifest::kAttribute))
      return Manifest::of(module);
    FailureOr<TargetDescription> target = TargetDescription::ofOrDefault(module);
    if (failed(target))
      return failure();
    if (reference)
      target->gpu.reset();
    if (failed(checkLowerable(module, *target)) || failed(verifyParameters(module)))
      return failure();
    return ModuleLowering(module, std::move(*target), reference).run();
  }
};

} // namespace
} // namespace tir
