// A model is imported, or refused with a message.

#include "mlir/IR/Diagnostics.h"

#include "frontend/onnx/import.h"
#include "tests/fuzz/input_file.h"

using namespace mlir;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static std::unique_ptr<MLIRContext> context;
  static int64_t uses = 0;
  if (uses++ % 200 == 0)
    context = std::make_unique<MLIRContext>(MLIRContext::Threading::DISABLED);
  bool hasSpoken = false;
  ScopedDiagnosticHandler note(context.get(),
                               [&](Diagnostic &said) { hasSpoken |= !said.str().empty(); });
  if (!tir::importOnnx(tir::testing::saveInput(data, size), *context) && !hasSpoken)
    llvm::reportFatalInternalError("the model is refused in silence");
  return 0;
}
