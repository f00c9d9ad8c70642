// Joins the one writer to LLVM's streams and MLIR's diagnostics, and holds the results of a run.

#include "support/output.h"

#include <sys/mman.h>
#include <unistd.h>

#include "llvm/Support/MemoryBuffer.h"
#include "mlir/IR/Diagnostics.h"

namespace tir {
namespace {

/// Unlike raw_fd_ostream, it never ends the process over an error.
class SinkStream : public llvm::raw_ostream {
public:
  explicit SinkStream(runtime::Sink &sink) : sink(sink) { SetBufferSize(1 << 18); }
  ~SinkStream() override { flush(); }

private:
  void write_impl(const char *bytes, size_t size) override {
    sink.write({bytes, size});
    position += size;
  }
  uint64_t current_pos() const override { return position; }

  runtime::Sink &sink;
  uint64_t position = 0;
};

} // namespace

OutputSet &getResults() {
  static OutputSet results;
  return results;
}

runtime::Status commitResults() {
  // Otherwise what a pass has printed would fail the tool as it exits, with the new files in place.
  llvm::outs().flush();
  if (std::error_code error = llvm::outs().error()) {
    llvm::outs().clear_error();
    return runtime::error("cannot write to standard output: ", error.message());
  }
  TIR_RETURN_IF_ERROR(runtime::checkMappedFiles());
  runtime::finishDespiteInterrupt();
  return getResults().commit();
}

runtime::WriteContents streamed(WriteStream write) {
  return [write](runtime::Sink &sink) {
    SinkStream stream(sink);
    write(stream);
  };
}

runtime::Status writeNow(const OutputFile &file, WriteStream write) {
  OutputSet outputs;
  TIR_RETURN_IF_ERROR(outputs.write(file, streamed(write)));
  return outputs.commit();
}

mlir::LogicalResult diagnose(mlir::MLIRContext *context, const runtime::Status &status) {
  if (status.ok())
    return mlir::success();
  return mlir::emitError(mlir::UnknownLoc::get(context), status.message());
}

MemoryFile::MemoryFile() : descriptor(memfd_create("tir", MFD_CLOEXEC)) {}

MemoryFile::~MemoryFile() { close(descriptor); }

std::string MemoryFile::getPath() const { return "/proc/self/fd/" + std::to_string(descriptor); }

std::string MemoryFile::read() const {
  struct stat status;
  if (fstat(descriptor, &status) != 0)
    return "";
  auto file = llvm::MemoryBuffer::getOpenFile(descriptor, "", status.st_size);
  return file ? (*file)->getBuffer().str() : "";
}

} // namespace tir
