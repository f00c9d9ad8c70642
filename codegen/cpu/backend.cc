// LLVM's optimiser and instruction selection, set up for one processor.

#include "codegen/cpu/backend.h"

#include <mutex>
#include <string>
#include <utility>

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"

#include "codegen/cpu/architecture.h"
#include "codegen/cpu/loop_bases.h"
#include "codegen/llvm/to_llvm.h"

using namespace llvm;

namespace tir::cpu {

static void initializeTargets() {
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64AsmPrinter();
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
}

/// On x86, other threads may see nontemporal stores late, even after the store that hands them
/// over.
static void fenceStreamingStores(Function &function) {
  if (none_of(instructions(function),
              [](Instruction &x) { return x.hasMetadata(LLVMContext::MD_nontemporal); }))
    return;
  for (BasicBlock &block : function)
    if (isa<ReturnInst>(block.getTerminator()))
      IRBuilder<>(block.getTerminator()).CreateIntrinsic(Intrinsic::x86_sse_sfence, {});
}

Backend::Backend(const Processor &processor, Effort effort) : processor(processor), effort(effort) {
  static std::once_flag initialized;
  std::call_once(initialized, initializeTargets);

  // The baseline and a list, since the processor's name would bring features that are not listed.
  auto features = map_to_vector(processor.features, [](const auto &name) { return "+" + name; });
  Triple triple(processor.triple);
  std::string unused;
  CodeGenOptLevel level = effort == Effort::Full   ? CodeGenOptLevel::Default
                          : effort == Effort::None ? CodeGenOptLevel::None
                                                   : CodeGenOptLevel::Less;
  machine.reset(TargetRegistry::lookupTarget(triple, unused)
                    ->createTargetMachine(triple, getArchitecture(processor.isArm()).baseline,
                                          join(features, ","), llvm::TargetOptions(), Reloc::PIC_,
                                          CodeModel::Small, level));
}

const Backend &Backend::get(const Processor &processor, Effort effort) {
  thread_local StringMap<std::unique_ptr<Backend>> backends;
  std::unique_ptr<Backend> &backend = backends[getKey(processor, effort)];
  if (!backend)
    backend.reset(new Backend(processor, effort));
  return *backend;
}

std::string Backend::getKey(const Processor &processor, Effort effort) {
  return join_items(" ", processor.triple, processor.name, join(processor.features, ","),
                    itostr(static_cast<int>(effort)));
}

void Backend::adopt(Module &module) const {
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
}

void Backend::optimize(Module &module) const {
  // Without these, LLVM splits 512-bit vectors in two on the processors that prefer 256 bits.
  std::string vectorBits = itostr(processor.getVectorBytes() * 8);
  for (Function &function : module.getFunctionDefs()) {
    function.addFnAttr("tune-cpu", processor.name);
    function.addFnAttr("prefer-vector-width", vectorBits);
    function.addFnAttr("min-legal-vector-width", vectorBits);
    function.setDoesNotThrow();
    function.setUWTableKind(UWTableKind::Default);
  }

  if (effort == Effort::None)
    return;

  // Schedules have unrolled and vectorised what matters. Only the loops that they left scalar are
  // worth LLVM's time.
  PipelineTuningOptions tuning;
  tuning.LoopUnrolling = false;
  tuning.SLPVectorization = false;
  tuning.LoopInterleaving = false;
  tuning.LoopVectorization = effort == Effort::Full;
  runOptimizer(module, *machine, tuning,
               effort == Effort::Full ? OptimizationLevel::O2 : OptimizationLevel::O1);
  for (Function &function : module.getFunctionDefs()) {
    hideLoopBases(function);
    if (!processor.isArm())
      fenceStreamingStores(function);
  }
}

std::string Backend::emit(Module &module, CodeGenFileType type) const {
  SmallVector<char, 0> bytes = emitCode(module, *machine, type);
  return {bytes.begin(), bytes.end()};
}

} // namespace tir::cpu
