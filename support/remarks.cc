// Sends remarks to MLIR's engine, and shows them as plain sentences.

#include "support/remarks.h"

#include <memory>
#include <string>

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Remarks.h"

using namespace mlir;

namespace tir {
namespace {

class SentenceStreamer : public remark::detail::MLIRRemarkStreamerBase {
  void streamOptimizationRemark(const remark::detail::Remark &remark) override {
    auto parts = llvm::map_to_vector(remark.getArgs(), [](const auto &arg) { return arg.val; });
    emitRemark(remark.getLocation())
        << llvm::join(parts, " ") << " [" << remark.getCategoryName() << "]";
  }
};

} // namespace

void detail::remarkMissed(Operation *op, llvm::StringLiteral topic,
                          function_ref<std::string()> makeMessage) {
  remark::missed(op->getLoc(),
                 remark::RemarkOpts::name(op->getName().getStringRef()).category(topic))
      << remark::detail::LazyTextBuild{"Reason", makeMessage};
}

LogicalResult enableRemarks(MLIRContext &context, StringRef topics) {
  if (std::string problem; !llvm::Regex(topics).isValid(problem))
    return emitError(UnknownLoc::get(&context))
           << "the filter of remarks '" << topics << "' is no regular expression: " << problem;
  std::string filter = topics.str();
  return remark::enableOptimizationRemarks(context, std::make_unique<SentenceStreamer>(),
                                           std::make_unique<remark::RemarkEmittingPolicyAll>(),
                                           {filter, filter, filter, filter, filter});
}

} // namespace tir
