// What the targets of the GPU family share: their rules, their host, and the form of their
// artifacts.

#include "codegen/gpu/gpu_target.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

#include "codegen/gpu/kernels.h"
#include "codegen/llvm/expand_math.h"
#include "passes/patterns/pattern.h"
#include "support/output.h"

using namespace mlir;

namespace tir::gpu {

static constexpr StringLiteral kHostOptions[] = {"mtriple", "mcpu", "mattr"};

std::vector<std::string> SpecReader::withCommonOptions(std::vector<std::string> own) {
  own.insert(own.end(), {"max-threads", "shared-bytes", "cores"});
  return withHostOptions(std::move(own));
}

std::vector<std::string> SpecReader::withHostOptions(std::vector<std::string> own) {
  for (StringRef name : kHostOptions)
    own.push_back(name.str());
  return own;
}

void SpecReader::require(bool holds, const Twine &otherwise) {
  if (!holds && complaint.empty())
    complaint = otherwise.str();
}

std::string SpecReader::choose(StringRef name, ArrayRef<StringRef> choices, StringRef usual) {
  std::string fallback = (usual.empty() ? choices.front() : usual).str();
  std::string value = options.contains(name) ? options.at(name) : fallback;
  if (!llvm::is_contained(choices, value)) {
    require(false, toString(unknownInSpec(("value of -" + name).str(), value, choices)));
    return fallback;
  }
  spec += (" -" + name + "=" + value).str();
  return value;
}

bool SpecReader::isSet(StringRef name, bool usual) {
  return choose(name, {"false", "true"}, usual ? "true" : "false") == "true";
}

std::string SpecReader::getText(StringRef name) {
  if (options.contains(name))
    spec += (" -" + name + "=" + options.at(name)).str();
  return options.lookup(name);
}

void SpecReader::readNumber(StringRef name, int64_t &value, int64_t least, int64_t most) {
  std::string text = options.lookup(name);
  require(text.empty() || (llvm::to_integer(text, value, 10) && value >= least && value <= most),
          "-" + name + " must be a number from " + Twine(least) + " to " + Twine(most) +
              ", but is '" + text + "'");
  spec += (" -" + name + "=" + Twine(value)).str();
}

void SpecReader::readLimits(GpuDescription &gpu, int64_t maxSharedBytes) {
  readNumber("max-threads", gpu.maxThreads, 1, 1024);
  readNumber("shared-bytes", gpu.sharedBytes, 4 << 10, maxSharedBytes);
  readNumber("cores", gpu.cores, 1, 1024);
  gpu.preferredThreads =
      std::min<int64_t>(gpu.preferredThreads, llvm::bit_floor<uint64_t>(gpu.maxThreads));
}

llvm::Expected<SpecReader::Result> SpecReader::finish(const GpuDescription &gpu) {
  if (!complaint.empty())
    return llvm::createStringError(complaint);
  // The host only launches kernels, so by default its code runs on any processor.
  TargetOptions ofHost{{"mcpu", "baseline"}};
  for (StringRef name : kHostOptions)
    if (options.contains(name))
      ofHost[name] = getText(name);
  llvm::Expected<cpu::Processor> host = cpu::Processor::parse(ofHost);
  if (!host)
    return host.takeError();
  return Result{
      {.spec = spec,
       .rules = {"gpu.attention", "gpu.contraction", "gpu.rows", "gpu.transpose", "gpu.points"},
       .hasFma = true,
       .gpu = gpu},
      *host};
}

LogicalResult GpuTarget::checkArguments(ModuleOp kernels, const DeviceCode &device,
                                        int64_t bytesPerAddress, int64_t limit) {
  for (const DeviceCode::Kernel &kernel : device.kernels) {
    int64_t words = llvm::count(kernel.arguments, 'w');
    int64_t addresses = std::ssize(kernel.arguments) - words;
    if (int64_t bytes = words * 8 + addresses * bytesPerAddress; bytes > limit)
      return emitError(kernels.lookupSymbol(kernel.name)->getLoc())
             << "this kernel takes " << addresses << " buffers and " << words
             << " other values, which are " << bytes
             << " bytes of arguments, but the target allows " << limit << "; divide the operator";
  }
  return success();
}

std::vector<pattern::GraphPattern> GpuTarget::getClaims() const { return {}; }

LogicalResult GpuTarget::extractDeviceCode(ModuleOp module, const Manifest &manifest,
                                           const EmitOptions &options,
                                           std::optional<DeviceCode> &device) const {
  module.getContext()
      ->loadDialect<arith::ArithDialect, cf::ControlFlowDialect, memref::MemRefDialect,
                    scf::SCFDialect>();
  OwningOpRef<ModuleOp> kernels = extractKernels(module, device.emplace());
  auto runsOnDevice = [](const Manifest::External &x) { return x.name.starts_with("cublas."); };
  if (device->kernels.empty() &&
      (options.reference || llvm::none_of(manifest.externals, runsOnDevice))) {
    device.reset();
    return success();
  }
  reachThroughRuntime(module);
  for (const Manifest::Constant &constant : manifest.constants)
    device->constants.push_back(constant.offset);

  splitSineAndCosine(*kernels);
  PassManager passes(module.getContext());
  passes.addPass(createCSEPass());
  if (failed(passes.run(*kernels)))
    return failure();
  FailureOr<StringRef> suffix = emitKernels(*kernels, *device);
  if (failed(suffix) || options.dumpPrefix.empty())
    return suffix;
  auto write = [&](raw_ostream &stream) { stream << device->code; };
  return diagnose(module.getContext(), writeNow({options.dumpPrefix + suffix->str()}, write));
}

} // namespace tir::gpu
