// Calls the functions of a module.

#ifndef TIR_RUNTIME_MODULE_CONTEXT_H_
#define TIR_RUNTIME_MODULE_CONTEXT_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "dlpack/dlpack.h"

#include "runtime/abi.h"
#include "runtime/status.h"
#include "runtime/tensor.h"

namespace tir::runtime {

/// The memory and the worker threads of one calling thread. It serves any function of any
/// module, one call at a time. A scalar argument is a tensor of rank 0. If the module is for a
/// device, a tensor may be there or on the host.
class Context {
public:
  static constexpr int kMaxThreads = 1024;

  /// `threads` counts the caller; 0 means the cores that this process may use. The workers start
  /// with the first call, and after a fork with the child's first.
  explicit Context(int threads = 0);
  Context(Context &&) noexcept;
  Context &operator=(Context &&) noexcept;
  ~Context();

  int threads() const;

  /// Where the lines of `relax.print` go. By default, to standard error.
  void setPrinter(std::function<void(std::string_view)> printer);

  /// Makes calls on a device queue their work in this CUstream or cl_command_queue, and return
  /// without waiting for it unless the host needs a result. It is used only during those calls.
  void setStream(std::optional<void *> stream);
  /// Waits for the work that such calls have left on their devices.
  Status finish();

  /// Checks the inputs and works out the shape of each output, with 0 where it depends on data.
  Result<std::vector<Shape>> outputShapes(const TirFunction &function,
                                          std::span<const DLTensor> inputs);

  /// Uninitialised tensors of those shapes.
  Result<std::vector<Tensor>> allocateOutputs(const TirFunction &function,
                                              std::span<const DLTensor> inputs);

  /// Checks the arguments and fills the outputs. It allocates only when it needs more than every
  /// earlier call did. After an error the outputs hold nothing useful, and the context still works.
  /// The entry in `outputs` is ignored for a result whose shape depends on data; see
  /// dataDependentOutput.
  Status call(const TirFunction &function, std::span<const DLTensor> inputs,
              std::span<const DLTensor> outputs);

  /// A result whose shape depends on data, after a call that succeeded. It lies in the context, and
  /// lasts until the next call, to which it may be an input.
  DLTensor dataDependentOutput(int64_t index) const;

  /// Replaces each such result among `outputs` by a copy of dataDependentOutput.
  Status collectOutputs(const TirFunction &function, std::span<Tensor> outputs) const;

  /// Like call, and returns the seconds spent in each of the function's kernel calls.
  Result<std::vector<double>> profile(const TirFunction &function, std::span<const DLTensor> inputs,
                                      std::span<const DLTensor> outputs);

private:
  struct State;
  State &getState();

  std::unique_ptr<State> state;
};

} // namespace tir::runtime

#endif // TIR_RUNTIME_MODULE_CONTEXT_H_
