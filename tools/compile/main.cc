// tir-compile: turns a model or IR into an artifact.

#include <string>

#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"
#include "mlir/IR/MLIRContext.h"
#include "mlir/Support/Timing.h"

#include "driver/compile.h"
#include "driver/registry.h"
#include "tools/common/diagnostics.h"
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
  cl::opt<std::string> input(cl::Positional, cl::cat(own),
                             cl::desc("<model.onnx | file.mlir | file.mlirbc | ->"));
  cl::opt<std::string> output(
      "o", cl::cat(own), cl::value_desc("NAME.so|NAME.a"),
      cl::desc("A shared library, or a static archive with NAME.h beside it"));
  cl::opt<std::string> target(
      "target", cl::cat(own), cl::value_desc("spec"),
      cl::desc("Such as 'cpu -mcpu=haswell', 'cuda -arch=sm_90' or 'opencl'. Default: the IR's own "
               "target, or this machine"));
  cl::opt<std::string> host("host", cl::cat(own), cl::value_desc("spec"),
                            cl::desc("The CPU that drives a GPU target. Default: any x86-64"));
  cl::list<std::string> dims("dim", cl::cat(own), cl::value_desc("NAME=N"),
                             cl::desc("Fix a symbolic dimension; others stay dynamic"));
  cl::list<std::string> bindings("bind", cl::cat(own), cl::value_desc("NAME=FILE.npy"),
                                 cl::desc("Make an input a constant"));
  cl::opt<std::string> schedule("schedule", cl::cat(own), cl::value_desc("FILE"),
                                cl::desc("Apply this schedule before the default rules"));
  cl::list<std::string> knobs("knob", cl::cat(own), cl::value_desc("NAME=N"),
                              cl::desc("Set a knob of the schedule"));
  cl::opt<std::string> precision(
      "precision", cl::cat(own), cl::value_desc("f16|bf16"),
      cl::desc("Give f32 products operands of this type; their sums stay in f32"));
  cl::opt<std::string> parameters(
      "save-parameters", cl::cat(own), cl::value_desc("NAME.safetensors"),
      cl::desc("Keep the weights in this file, which can be replaced, and not in the library"));
  cl::opt<bool> reference("reference", cl::cat(own),
                          cl::desc("Take the plain path: scalar loops, every access checked"));
  cl::opt<std::string> dumpDir("dump-dir", cl::cat(own), cl::value_desc("folder"),
                               cl::desc("Write the IR after each stage, LLVM IR and assembly"));
  cl::opt<int> level("O", cl::cat(own), cl::Prefix, cl::init(kMaxOptLevel), cl::value_desc("0|1|2"),
                     cl::desc("0: only what code generation needs; 1: also fold, fuse and "
                              "schedule; 2 (default): also rewrite weights and choose layouts"));
  PassRunner runner(PassRunner::ThenGenerateCode);
  if (failed(tool.parseCommandLine(kOverview, kExamples)))
    return 1;

  LogicalResult result = success();
  if (input.empty())
    result = reportError("no input file; try 'tir-compile model.onnx -o model.so'");
  else if (output.empty())
    result = reportError("no output file; name one with -o NAME.so");
  else if (target.getNumOccurrences() > 0 && target.empty())
    result = reportError("--target is empty; name a target, such as 'cpu'");
  else if (reference && !precision.empty())
    result = reportError("--reference computes in the model's own types; leave out --precision");
  else if (level < 0 || level > kMaxOptLevel)
    result = reportError("-O" + Twine(level) + " is not a level; use -O0, -O1 or -O2");
  else
    result =
        run({input, output, target, llvm::to_vector(dims), llvm::to_vector(bindings), reference,
             dumpDir, level, schedule, llvm::to_vector(knobs), precision, parameters, host},
            runner);
  return failed(result) ? 1 : 0;
}
