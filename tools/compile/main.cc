// tir-compile: turns a model or IR into an artifact.

#include <string>

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"
#include "mlir/IR/MLIRContext.h"
#include "mlir/Support/Timing.h"

#include "driver/compile.h"
#include "driver/registry.h"
#include "tools/common/diagnostics.h"
#include "tools/common/model_flags.h"
#include "tools/common/pass_runner.h"
#include "tools/common/tool.h"

using namespace mlir;
using namespace tir;
namespace cl = llvm::cl;

constexpr StringLiteral kOverview =
    "Compiles an ONNX model, or IR of any stage, into a shared library or a static archive.";
constexpr StringLiteral kExamples = R"(  tir-compile model.onnx -o model.so
  tir-compile model.onnx --target='cpu -mcpu=haswell' --dim=batch=1 -o model.so
  tir-compile model.onnx --target='cuda -arch=sm_90' -o model.so
  tir-compile model.onnx --target='cpu -mtriple=aarch64-linux-gnu' -o model.a
  tir-compile kernel.mlir --bind=w=weights.npy --dump-dir=stages -o kernel.so
)";

static LogicalResult run(const CompileOptions &options, const PassRunner &runner) {
  DialectRegistry dialects;
  registerDialects(dialects);
  MLIRContext context(dialects);
  llvm::SourceMgr sources;
  DiagnosticPrinter printer(sources, &context);
  DefaultTimingManager timer;
  applyDefaultTimingManagerCLOptions(timer);
  TimingScope timing = timer.getRootScope();

  auto runPasses = [&](PassManager &manager, ModuleOp module) {
    return success(succeeded(runner.run(manager, module)) && !printer.sawError());
  };
  return compile(options, context, runPasses, timing);
}

int main(int argc, char **argv) {
  Tool tool("tir-compile", argc, argv);
  registerPasses();
  if (failed(tool.loadPlugins()))
    return 1;

  cl::OptionCategory own("Compile options");
  ModelFlags model(own);
  cl::opt<std::string> output(
      "o", cl::cat(own), cl::value_desc("NAME.so|NAME.a"),
      cl::desc("A shared library, or a static archive with NAME.h beside it"));
  cl::opt<std::string> parameters(
      "save-parameters", cl::cat(own), cl::value_desc("NAME.safetensors"),
      cl::desc("Keep the weights in this file, which can be replaced, and not in the library"));
  cl::opt<std::string> records("tuning-db", cl::cat(own), cl::value_desc("FILE"),
                               cl::desc("Use the schedules that tir-tune has recorded there"));
  cl::opt<bool> reference("reference", cl::cat(own),
                          cl::desc("Take the plain path: scalar loops, every access checked"));
  cl::opt<std::string> dumpDir("dump-dir", cl::cat(own), cl::value_desc("folder"),
                               cl::desc("Write the IR after each stage, LLVM IR and assembly"));
  cl::opt<bool> noCache("no-cache", cl::cat(own),
                        cl::desc("Neither read nor write the cache of compiled kernels"));
  cl::opt<int> level("O", cl::cat(own), cl::Prefix, cl::init(kMaxOptLevel), cl::value_desc("0|1|2"),
                     cl::desc("0: only what code generation needs; 1: also fold, fuse and "
                              "schedule; 2 (default): also rewrite the graph and choose layouts"));
  PassRunner runner(PassRunner::ThenGenerateCode);
  if (failed(tool.parseCommandLine(kOverview, kExamples)))
    return 1;

  FailureOr<CompileOptions> options = model.read("tir-compile model.onnx -o model.so");
  if (failed(options))
    return 1;
  options->outputPath = output;
  options->reference = reference;
  options->dumpDir = dumpDir;
  options->optLevel = level;
  options->parametersPath = parameters;
  options->tuningPath = records;
  options->usesCache = !noCache && !tool.hasLLVMFlags();
  options->disabledPasses.assign(runner.disabled.begin(), runner.disabled.end());

  LogicalResult result = success();
  if (output.empty())
    result = reportError("no output file; name one with -o NAME.so");
  else if (reference && !options->precision.empty())
    result = reportError("--reference computes in the model's own types; leave out --precision");
  else if (reference && !records.empty())
    result = reportError("--reference uses no schedule; leave out --tuning-db");
  else if (level < 0 || level > kMaxOptLevel)
    result = reportError("-O" + Twine(level) + " is not a level; use -O0, -O1 or -O2");
  else
    result = run(*options, runner);
  return failed(result) ? 1 : 0;
}
