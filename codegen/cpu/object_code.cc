// The steps from upstream dialects to object files, which the functions take in parallel.

#include "codegen/cpu/object_code.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Object/ObjectFile.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Threading.h"

#include "codegen/cpu/backend.h"
#include "codegen/cpu/check_input.h"
#include "codegen/cpu/descriptor.h"
#include "codegen/cpu/dot_products.h"
#include "codegen/cpu/elf_files.h"
#include "codegen/cpu/entry.h"
#include "codegen/cpu/kernel_cache.h"
#include "codegen/cpu/listing.h"
#include "codegen/cpu/pieces.h"
#include "codegen/cpu/services.h"
#include "codegen/llvm/approximate_math.h"
#include "codegen/llvm/expand_math.h"
#include "codegen/llvm/narrow_floats.h"
#include "codegen/llvm/to_llvm.h"
#include "runtime/abi.h"
#include "support/output.h"

using namespace mlir;

namespace tir::cpu {
namespace {

/// What pieces share is hidden from the rest of the program, and the rest is their own. Kernels
/// keep their symbols for profilers. The helpers that conversions add may be inlined.
void setLinkage(llvm::Module &code, const llvm::StringSet<> &shared) {
  for (llvm::Function &function : code.getFunctionDefs()) {
    if (!function.hasLinkOnceLinkage())
      function.addFnAttr(llvm::Attribute::NoInline);
    function.setLinkage(llvm::Function::InternalLinkage);
    function.setComdat(nullptr);
  }
  for (llvm::Function &function : code) {
    if (!shared.contains(function.getName()))
      continue;
    function.setLinkage(llvm::Function::ExternalLinkage);
    function.setVisibility(llvm::Function::HiddenVisibility);
  }
  // MLIR fills the weights, which are a private global without a value, with `undef`.
  for (llvm::GlobalVariable &weights : code.globals()) {
    if (!weights.hasInitializer() || !isa<llvm::UndefValue>(weights.getInitializer()))
      continue;
    weights.setInitializer(nullptr);
    weights.setLinkage(llvm::GlobalValue::ExternalLinkage);
    weights.setDSOLocal(false);
    weights.setAlignment(llvm::Align(TIR_ALIGNMENT));
  }
}

/// LLVM leaves arithmetic that the processor lacks to compiler-rt, whose names start with `__`.
LogicalResult checkImports(StringRef object, const Processor &processor, Location loc) {
  auto file = llvm::cantFail(llvm::object::ObjectFile::createObjectFile({object, ""}));
  for (const llvm::object::SymbolRef &symbol : file->symbols()) {
    StringRef name = llvm::cantFail(symbol.getName());
    if (llvm::cantFail(symbol.getFlags()) & llvm::object::SymbolRef::SF_Undefined &&
        name.starts_with("__"))
      return emitError(loc) << "the code needs '" << name << "', for arithmetic that neither '"
                            << processor.name << "' nor the C library has; compute in f32, f64 and "
                            << "integers of up to 64 bits";
  }
  return success();
}

/// How many ops one run of the region executes, at most. Infinite if a loop has no fixed bounds.
double countSteps(Region &region) {
  double steps = 0;
  for (Operation &op : region.getOps()) {
    double repeats = isa<LoopLikeOpInterface, BranchOpInterface>(op) ? INFINITY : 1;
    if (auto loop = dyn_cast<scf::ForOp>(op); loop && loop.getStaticTripCount())
      repeats = loop.getStaticTripCount()->roundToDouble() + 1;
    steps += repeats;
    for (Region &inner : op.getRegions())
      steps += repeats * countSteps(inner);
  }
  return steps;
}

Backend::Effort chooseEffort(ModuleOp module, const ObjectOptions &options) {
  // So many take about as long as optimising a small function.
  constexpr double kFewSteps = 4e6;
  if (options.runsOnce && countSteps(module.getRegion()) < kFewSteps)
    return Backend::Effort::None;
  return options.reference ? Backend::Effort::Reference : Backend::Effort::Full;
}

/// A piece, and what it becomes.
struct Job {
  Piece piece;
  /// Adds to the piece's code, which then stays out of the cache.
  function_ref<void(llvm::Module &)> finish;
  std::string object;
  std::string listing;
};

class Compiler {
public:
  Compiler(const Processor &processor, const ObjectOptions &options, TimingScope &timing)
      : processor(processor), options(options), timing(timing) {}

  /// Any number of threads may call it.
  LogicalResult run(Job &job) const {
    OwningOpRef<ModuleOp> module = std::move(job.piece.module);
    // The descriptor is all data.
    Backend::Effort effort = job.finish ? Backend::Effort::None : chooseEffort(*module, options);
    runtime::CachedFile cached = KernelCache::getEntry(
        *module->getContext(),
        llvm::join_items(" ", job.piece.digest, Backend::getKey(processor, effort),
                         options.reference ? "exact" : "approximate"));
    std::optional<std::string> object;
    if (!job.finish && options.dumpPrefix.empty())
      object = cached.read();
    if (object) {
      job.object = std::move(*object);
      return success();
    }
    if (failed(compile(*module, effort, job)))
      return failure();
    if (!job.finish)
      cached.write(job.object);
    return success();
  }

private:
  LogicalResult compile(ModuleOp module, Backend::Effort effort, Job &job) const {
    TimingScope step = timing.nest("Convert to LLVM IR");
    const Backend &backend = Backend::get(processor, effort);
    llvm::LLVMContext context;
    context.setDiscardValueNames(true);
    std::unique_ptr<llvm::Module> code = lower(module, job, backend, context);
    if (!code)
      return failure();
    step = timing.nest("Optimise LLVM IR");
    backend.optimize(*code);
    if (!options.dumpPrefix.empty())
      job.listing = takeForListing(*code, job.piece);
    step = timing.nest("Generate machine code");
    job.object = backend.emit(*code, llvm::CodeGenFileType::ObjectFile);
    return checkImports(job.object, processor, module.getLoc());
  }

  std::unique_ptr<llvm::Module> lower(ModuleOp module, const Job &job, const Backend &backend,
                                      llvm::LLVMContext &context) const {
    llvm::StringSet<> shared;
    for (func::FuncOp function : module.getOps<func::FuncOp>())
      if (!getServiceType(module.getContext(), function.getName()))
        shared.insert(function.getName());
    Services services = callServices(module);
    emulateNarrowFloats(module, processor.convertsHalves());
    selectDotProducts(module, processor);
    if (!options.reference && processor.hasFma())
      approximateMath(module);
    if (failed(expandMath(module)))
      return nullptr;
    std::unique_ptr<llvm::Module> code = translateToLLVM(module, context);
    if (!code)
      return nullptr;
    backend.adopt(*code);
    bindServices(*code, services);
    if (job.finish)
      job.finish(*code);
    setLinkage(*code, shared);

    std::string problems;
    llvm::raw_string_ostream stream(problems);
    if (!llvm::verifyModule(*code, &stream))
      return code;
    emitError(module.getLoc(), "the module does not follow the conventions of --tir-to-upstream: ")
        << problems;
    return nullptr;
  }

  const Processor &processor;
  const ObjectOptions &options;
  TimingScope &timing;
};

/// Declares what the descriptor points to.
OwningOpRef<ModuleOp> declareExports(ModuleOp module, const Manifest &manifest) {
  OwningOpRef<ModuleOp> declarations = ModuleOp::create(module.getLoc());
  SymbolTable symbols(module);
  for (const Manifest::Function &function : manifest.functions)
    declarations->push_back(symbols.lookup(function.entry)->clone());
  if (Operation *weights = symbols.lookup(kWeightsGlobal))
    declarations->push_back(weights->clone());
  return declarations;
}

} // namespace

FailureOr<std::vector<std::string>>
compileObjects(ModuleOp module, const Manifest &manifest, const Processor &processor,
               const Provenance &provenance, const ObjectOptions &options, TimingScope &timing) {
  MLIRContext *context = module.getContext();
  prepareForLLVM(*context);
  TimingScope step = timing.nest("Split into functions");
  if (failed(checkInput(module)))
    return failure();
  passArraysToLongEntries(module, manifest);
  const std::string &suffix = provenance.exports.suffix;
  std::vector<Job> jobs;
  for (Piece &piece : splitIntoPieces(module, suffix))
    jobs.push_back({std::move(piece)});
  auto describe = [&](llvm::Module &code) { addDescriptor(code, manifest, processor, provenance); };
  Piece &last = jobs.emplace_back(Job{{declareExports(module, manifest)}, describe}).piece;
  for (auto symbol : last.module->getOps<SymbolOpInterface>())
    last.realNames[symbol.getName()] = symbol.getName().str() + suffix;

  // Equal pieces are compiled once. The largest go first, so that no thread is left with one at the
  // end.
  step = timing.nest("Compile functions");
  llvm::StringMap<Job *> firsts;
  std::vector<Job *> distinct;
  bool lists = !options.dumpPrefix.empty();
  for (Job &job : jobs)
    if (firsts.try_emplace(job.piece.digest, &job).second || lists)
      distinct.push_back(&job);
  llvm::sort(distinct, [](Job *a, Job *b) {
    return std::pair(b->piece.numOps, a) < std::pair(a->piece.numOps, b);
  });
  Compiler compiler(processor, options, step);
  if (failed(
          failableParallelForEach(context, distinct, [&](Job *job) { return compiler.run(*job); })))
    return failure();

  std::vector<std::string> objects, listings;
  for (Job &job : jobs) {
    renameSymbols(objects.emplace_back(firsts[job.piece.digest]->object),
                  [&](StringRef name) { return job.piece.getRealName(name); });
    listings.push_back(std::move(job.listing));
  }
  if (!lists)
    return objects;
  step = timing.nest("Write listings");
  const Backend &backend = Backend::get(processor, chooseEffort(module, options));
  if (failed(diagnose(context, writeListings(listings, backend, options.dumpPrefix))))
    return failure();
  return objects;
}

} // namespace tir::cpu
