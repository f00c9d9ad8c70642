// The runtime's interface for C. Within one TIR_API_VERSION, releases only add to it.
//
// Each function that can fail returns null, or a message to give to tirFreeError. None throws or
// aborts, and after an error every handle still works, unless the message says to restart.

#ifndef TIR_RUNTIME_C_API_H_
#define TIR_RUNTIME_C_API_H_

#include <stddef.h>
#include <stdint.h>

#include "dlpack/dlpack.h"

#include "abi.h"
#include "driver.h"

#define TIR_API_VERSION 1

#ifdef __cplusplus
extern "C" {
#endif

/// A loaded artifact. Any number of threads may make runners from it at once.
typedef struct TirModule TirModule;
/// Calls one function, for one thread at a time. It keeps its arguments, its workspace and its
/// worker threads from call to call, and may outlive its module.
typedef struct TirRunner TirRunner;

/// A function that a `relax.extern` declares. It runs on the thread that called tirRun, and gets
/// dense tensors of the host, a scalar with rank 0. It fills the outputs, and returns null or the
/// text of an error, which the runtime copies.
typedef struct TirExternal {
  const char *name;
  const char *(*call)(void *user, const DLTensor *inputs, int64_t num_inputs,
                      const DLTensor *outputs, int64_t num_outputs);
  void *user;
} TirExternal;

/// Start from TIR_DEFAULT_OPTIONS. The strings and the arrays are copied.
typedef struct TirOptions {
  /// The size of this structure, by which a later runtime knows which members there are.
  size_t size;
  const TirExternal *externals;
  int64_t num_externals;
  const TirDriver *const *drivers;
  int64_t num_drivers;
  /// The files of shared libraries with more of both.
  const char *const *libraries;
  int64_t num_libraries;
  /// As the flags --device, --driver, --kernel-cache and --blas of tir-run.
  const char *device;
  const char *driver_library;
  const char *kernel_cache;
  const char *blas_library;
  /// Null, or a cl_context to work in. A kDLOpenCL tensor may then have one of that context's
  /// cl_mem as its data, and `device` chooses among that context's devices.
  void *opencl_context;
} TirOptions;

#define TIR_DEFAULT_OPTIONS {sizeof(TirOptions), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}

/// The TIR_API_VERSION of the library.
int tirGetApiVersion(void);
/// This and the other two that free accept null.
void tirFreeError(const char *error);

/// Loads a shared library of tir-compile's, and all that it needs. The options may be null.
const char *tirLoad(const char *path, const TirOptions *options, TirModule **module);
/// Likewise for a static archive, whose header declares the model.
const char *tirOpen(const TirModel *model, const TirOptions *options, TirModule **module);
void tirFreeModule(TirModule *module);

/// The target, the functions and their signatures. It lasts until the parameters change.
const TirDescriptor *tirDescribe(const TirModule *module);

/// These give the module all its parameters, as a safetensors file, its bytes, or dense tensors of
/// the host. They are copied, and runners that exist keep the ones that they had. No other thread
/// may use the module meanwhile.
const char *tirLoadParameters(TirModule *module, const char *path);
const char *tirLoadParameterBytes(TirModule *module, const void *bytes, size_t size);
const char *tirSetParameters(TirModule *module, const char *const *names, const DLTensor *tensors,
                             int64_t count);

/// `function` may be null if there is only one. `threads` counts the caller, and 0 means every core
/// that the process may use.
const char *tirCreateRunner(const TirModule *module, const char *function, int threads,
                            TirRunner **runner);
void tirFreeRunner(TirRunner *runner);

const TirFunction *tirGetFunction(const TirRunner *runner);
/// Such as "main(x: f32[n, 784]) -> (y: f32[n, 10])". It lasts as long as the runner.
const char *tirGetSignature(const TirRunner *runner);

/// The DLTensor and its shape are copied, but its data must stay until the last tirRun that uses
/// it. A scalar has rank 0.
const char *tirSetInput(TirRunner *runner, int64_t index, const DLTensor *tensor);
const char *tirSetNamedInput(TirRunner *runner, const char *name, const DLTensor *tensor);
/// Likewise puts a result in the caller's memory, or with null, in the runner's again.
const char *tirSetOutput(TirRunner *runner, int64_t index, const DLTensor *tensor);
const char *tirSetNamedOutput(TirRunner *runner, const char *name, const DLTensor *tensor);
/// Later calls queue their work in this CUstream or cl_command_queue, and wait only where they
/// must. It is used only during those calls, so it may be destroyed after the last.
void tirSetStream(TirRunner *runner, void *stream);

/// Checks the arguments, and computes the results. While the shapes stay, it allocates nothing.
const char *tirRun(TirRunner *runner);
/// Runs once, and then `runs` times with a clock. Each waits for the device.
const char *tirTime(TirRunner *runner, int64_t runs, double *median_seconds);
/// A result of the last run. One in the runner's memory lasts until the next.
const char *tirGetOutput(const TirRunner *runner, int64_t index, DLTensor *tensor);
const char *tirGetNamedOutput(const TirRunner *runner, const char *name, DLTensor *tensor);

#ifdef __cplusplus
}
#endif

#endif // TIR_RUNTIME_C_API_H_
