// Checks and times two schedules of one kernel on the same generated inputs.

#ifndef TIR_TOOLS_RUN_CONTEST_H_
#define TIR_TOOLS_RUN_CONTEST_H_

#include <array>

#include "tools/run/inputs.h"
#include "tools/run/residence.h"

namespace tir::run {

/// A kernel with its arguments, which are on its device if it has one.
class Contestant {
public:
  /// Calls it once. With a `model`, it borrows that one's inputs, and the model must outlive it.
  static runtime::Result<std::unique_ptr<Contestant>> enter(const runtime::Module &module,
                                                            const Options &options,
                                                            runtime::Context &context,
                                                            const Contestant *model);

  /// Of the first call.
  std::vector<runtime::Tensor> &getResults() { return results; }
  /// The mean seconds of that many more.
  runtime::Result<double> time(runtime::Context &context, int64_t calls);

private:
  explicit Contestant(Call call) : call(std::move(call)) {}

  Call call;
  /// What the outputs hold before the first call, now, and after it.
  std::vector<runtime::Tensor> initial, outputs, results;
  std::vector<DLTensor> inputViews, outputViews;
  Residence residence;
};

/// The seconds of a call of each, from turns that alternate for about that long in all.
runtime::Result<std::array<double, 2>> race(Contestant &baseline, Contestant &candidate,
                                            runtime::Context &context, double seconds);

} // namespace tir::run

#endif // TIR_TOOLS_RUN_CONTEST_H_
