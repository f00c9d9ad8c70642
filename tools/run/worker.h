// `tir-run --worker`: measures the kernels that tir-tune sends. docs/formats.md has the protocol.

#ifndef TIR_TOOLS_RUN_WORKER_H_
#define TIR_TOOLS_RUN_WORKER_H_

#include "tools/run/options.h"

namespace tir::run {

/// Answers the lines of standard input until it ends. A kernel that crashes or hangs ends the
/// process, and the tuner starts another.
runtime::Status serve(const Options &options);

} // namespace tir::run

#endif // TIR_TOOLS_RUN_WORKER_H_
