// Takes a module of upstream dialects to LLVM IR, and that to the code of a machine.

#include "codegen/llvm/to_llvm.h"

#include "llvm/IR/LegacyPassManager.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToFuncs/MathToFuncs.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Target/LLVMIR/LLVMTranslationInterface.h"

using namespace mlir;

namespace tir {

static LogicalResult checkConverted(ModuleOp module) {
  WalkResult result = module.getBody()->walk([](Operation *op) -> WalkResult {
    // That lets a cast pass, which is left only beside an op that is the real cause.
    if (isa<LLVMTranslationDialectInterface>(op->getDialect()))
      return success();
    return emitError(op->getLoc())
           << "the target has no code for this '" << op->getName() << "'; use simpler ops";
  });
  return failure(result.wasInterrupted());
}

/// Whether the op must become others before the patterns of `convert` take it.
static bool needsVectorPass(Operation *op) {
  if (!isa<vector::VectorDialect>(op->getDialect()))
    return false;
  if (auto broadcast = dyn_cast<vector::BroadcastOp>(op))
    return isa<VectorType>(broadcast.getSourceType()) || broadcast.getType().getRank() != 1;
  return !isa<vector::LoadOp, vector::StoreOp, vector::MaskedLoadOp, vector::MaskedStoreOp,
              vector::ShuffleOp, vector::ExtractOp, vector::ReductionOp>(op);
}

/// Each pass would visit every op, so only those run that have something to do.
static LogicalResult expandRareOps(ModuleOp module) {
  bool hasRareMath = false, hasRareVectors = false, hasRareLoops = false;
  module.walk([&](Operation *op) {
    hasRareMath |= isa<math::IPowIOp, math::FPowIOp>(op);
    hasRareLoops |= isa<scf::ForallOp>(op);
    hasRareVectors |= needsVectorPass(op);
  });
  PassManager passes(module.getContext());
  passes.enableVerifier(false);
  if (hasRareMath)
    passes.addPass(createConvertMathToFuncs());
  if (hasRareMath || hasRareVectors)
    passes.addPass(createConvertVectorToLLVMPass());
  if (hasRareLoops)
    passes.addPass(createSCFToControlFlowPass());
  return passes.empty() ? success() : passes.run(module);
}

/// All dialects at once, which needs no casts between them.
static LogicalResult convert(ModuleOp module) {
  MLIRContext *context = module.getContext();
  LowerToLLVMOptions options(context);
  options.useBarePtrCallConv = true;
  LLVMTypeConverter types(context, options);
  RewritePatternSet patterns(context);
  populateSCFToControlFlowConversionPatterns(patterns);
  populateVectorToLLVMConversionPatterns(types, patterns, /*reassociateFPReductions=*/false,
                                         /*force32BitVectorIndices=*/true);
  populateMathToLLVMConversionPatterns(types, patterns);
  populateFinalizeMemRefToLLVMConversionPatterns(types, patterns);
  populateFuncToLLVMConversionPatterns(types, patterns);
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  arith::populateArithToLLVMConversionPatterns(types, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(types, patterns);
  cf::populateAssertToLLVMConversionPattern(types, patterns);
  ub::populateUBToLLVMConversionPatterns(types, patterns);
  if (failed(applyPartialConversion(module, LLVMConversionTarget(*context), std::move(patterns),
                                    {.allowPatternRollback = false,
                                     .foldingMode = DialectConversionFoldingMode::AfterPatterns})))
    return failure();
  SmallVector<UnrealizedConversionCastOp> casts;
  module.walk([&](UnrealizedConversionCastOp cast) { casts.push_back(cast); });
  reconcileUnrealizedCasts(casts);
  return success();
}

void prepareForLLVM(MLIRContext &context) {
  DialectRegistry dialects;
  createConvertMathToFuncs()->getDependentDialects(dialects);
  createConvertVectorToLLVMPass()->getDependentDialects(dialects);
  dialects.insert<cf::ControlFlowDialect, math::MathDialect, scf::SCFDialect, ub::UBDialect>();
  registerBuiltinDialectTranslation(dialects);
  registerLLVMDialectTranslation(dialects);
  context.appendDialectRegistry(dialects);
  for (StringRef name : dialects.getDialectNames())
    context.getOrLoadDialect(name);
}

std::unique_ptr<llvm::Module> translateToLLVM(ModuleOp module, llvm::LLVMContext &context) {
  if (failed(expandRareOps(module)) || failed(convert(module)) || failed(checkConverted(module)))
    return nullptr;
  return translateModuleToLLVMIR(module, context, "tir");
}

void runOptimizer(llvm::Module &module, llvm::TargetMachine &machine,
                  const llvm::PipelineTuningOptions &tuning, llvm::OptimizationLevel level) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine, tuning);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);
  builder.buildPerModuleDefaultPipeline(level).run(module, modules);
}

SmallVector<char, 0> emitCode(llvm::Module &module, llvm::TargetMachine &machine,
                              llvm::CodeGenFileType type) {
  SmallVector<char, 0> bytes;
  {
    llvm::raw_svector_ostream stream(bytes);
    llvm::legacy::PassManager passes;
    machine.addPassesToEmitFile(passes, stream, nullptr, type);
    passes.run(module);
  }
  return bytes;
}

} // namespace tir
