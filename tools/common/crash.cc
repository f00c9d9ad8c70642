// Reports crashes. MLIR's own recovery misses stack overflows and dies of crashes on worker
// threads.

#include "tools/common/crash.h"

#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <pthread.h>
#include <string>
#include <unistd.h>
#include <vector>

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Signals.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"

#include "support/output.h"
#include "support/statistics.h"
#include "tools/common/reproducer.h"
#include "tools/common/tool.h"

using namespace mlir;

namespace tir {
namespace {

/// The pipeline in progress, with a copy of its input.
struct Run {
  PassManager &manager;
  OwningOpRef<Operation *> input;
};
std::atomic<const Run *> currentRun;

/// What to say of a crash on this thread, innermost last.
thread_local std::vector<std::string> crashMessages;
/// A worker that has nothing to say does part of what the main thread is at.
const std::vector<std::string> *mainMessages = nullptr;

/// The lowest address of this thread's stack, if it is protected.
thread_local void *stackLimit = nullptr;

/// Lets the handler run on a thread whose own stack is used up. It has room to print deep IR.
class SignalStack {
public:
  SignalStack() {
    stack_t stack = {.ss_sp = memory.get(), .ss_size = kSize};
    sigaltstack(&stack, &previous);
    pthread_attr_t attributes;
    if (size_t size = 0; pthread_getattr_np(pthread_self(), &attributes) == 0) {
      pthread_attr_getstack(&attributes, &stackLimit, &size);
      pthread_attr_destroy(&attributes);
    }
  }
  ~SignalStack() { sigaltstack(&previous, nullptr); }

private:
  static constexpr size_t kSize = 8 << 20;
  std::unique_ptr<char[]> memory = std::make_unique_for_overwrite<char[]>(kSize);
  stack_t previous = {};
};

void protectThisThread() { static thread_local SignalStack stack; }

class PassTracker : public PassInstrumentation {
  void runBeforePass(Pass *pass, Operation *op) override {
    protectThisThread();
    StringRef name = getFlagOrName(*pass);
    auto symbol = op->getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName());
    crashMessages.push_back("pass '" + name.str() + "' crashed" +
                            (symbol ? " on @" + symbol.str() : ""));
  }
  void runAfterPass(Pass *, Operation *) override { crashMessages.pop_back(); }
  void runAfterPassFailed(Pass *, Operation *) override { crashMessages.pop_back(); }
};

void offerReproducer(const Run &run) {
  std::string path = runtime::uniqueName(runtime::temporaryFolder() + "/tir-crash-") + ".mlir";
  if (succeeded(writeReproducer(run.manager, *run.input, path, /*isForCrash=*/true)))
    llvm::errs() << getToolName() << ": note: to replay the crash, run: tir-opt" << getPluginFlags()
                 << " --run-reproducer " << path << '\n';
}

[[noreturn]] void cleanUpAndExit() {
  runtime::removeTemporaryPaths();
  llvm::sys::RunInterruptHandlers(); // Removes the unfinished files of plugins.
  _exit(1);
}

/// For what is no fault of tir's or the input's, and so needs no reproducer. It allocates nothing.
[[noreturn]] void reportShortage(StringRef what, StringRef cause = "") {
  static std::atomic_flag reporting;
  while (reporting.test_and_set())
    pause();
  // LLVM's own stream may be the one that has failed.
  runtime::Sink sink(STDERR_FILENO);
  for (StringRef text : {getToolName(), StringRef(": error: "), what, cause, StringRef("\n")})
    sink.write(text);
  cleanUpAndExit();
}

[[noreturn]] void reportOutOfMemory() { reportShortage("out of memory"); }

[[noreturn]] void reportCrash(StringRef cause) {
  // The process is damaged, so all that follows may hang or crash again, and other threads may
  // crash meanwhile. The first to get here reports, within a time limit.
  static std::atomic_flag reporting;
  static thread_local bool reportingHere = false;
  if (reportingHere)
    _exit(1);
  while (reporting.test_and_set())
    pause();
  reportingHere = true;
  std::signal(SIGALRM, [](int) { _exit(1); });
  alarm(20);

  const std::vector<std::string> &messages = crashMessages.empty() ? *mainMessages : crashMessages;
  llvm::errs() << getToolName()
               << ": error: " << (messages.empty() ? StringRef("crashed") : messages.back()) << ": "
               << cause << '\n';
  if (const Run *run = currentRun)
    offerReproducer(*run);
  cleanUpAndExit();
}

void handleFatalError(void *, const char *reason, bool) {
  StringRef why = reason;
  if (why.consume_front("IO failure on output stream: "))
    reportShortage("cannot write the output: ", why);
  if (why.consume_front("pthread_create failed: "))
    reportShortage("cannot start a thread, for lack of memory or of processes: ", why);
  reportCrash(why);
}

void handleSignal(int signal, siginfo_t *info, void *) {
  constexpr intptr_t kLargestFrame = 1 << 20;
  intptr_t distance =
      reinterpret_cast<intptr_t>(info->si_addr) - reinterpret_cast<intptr_t>(stackLimit);
  if (signal == SIGSEGV && stackLimit && std::abs(distance) < kLargestFrame)
    reportCrash("stack overflow, from endless recursion or very deeply nested input");
  if (runtime::Status status = signal == SIGBUS ? runtime::checkMappedFiles() : runtime::Status();
      !status.ok())
    reportShortage(status.message());
  reportCrash(strsignal(signal));
}

} // namespace

CrashMessage::CrashMessage(const Twine &message) { crashMessages.push_back(message.str()); }

CrashMessage::~CrashMessage() { crashMessages.pop_back(); }

void installCrashHandlers() {
  mainMessages = &crashMessages;
  std::set_new_handler(reportOutOfMemory);
  protectThisThread();
  struct sigaction action = {};
  action.sa_sigaction = handleSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP})
    sigaction(signal, &action, nullptr);
  llvm::install_fatal_error_handler(handleFatalError);
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) { reportOutOfMemory(); });
}

LogicalResult runWithReproducer(PassManager &manager, Operation *op) {
  manager.addInstrumentation(std::make_unique<PassTracker>());
  Run run{manager, op->clone()};
  currentRun = &run;
  LogicalResult result = manager.run(op);
  currentRun = nullptr;
  return result;
}

} // namespace tir
