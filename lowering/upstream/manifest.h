// The contract between `tir-to-upstream` and code generators: the form of the lowered module, and
// the manifest that holds what its ops no longer tell.
//
// The module has only ops of func, scf, cf, arith, math, vector and memref.
//
// Memory. A buffer is a `memref<0xT>`: like C's flexible array, a bare pointer to elements whose
// number the type does not tell. So every memref has a static shape and the identity layout, and
// the bare-pointer calling convention applies. Memrefs come from arguments, `memref.view`,
// `memref.reinterpret_cast`, `memref.get_global`, services and `memref.alloca`. An alloca stands at
// the top of a function or of a parallel loop's body. Vectors have one dimension, but for the
// matrix of a `vector.contract` (see TargetDescription::dotDepth), and need only the alignment of
// their elements. A nontemporal store must be fenced before its function or parallel loop ends.
// Memory and scalar arguments have the types of getStorageType.
//
// Functions. Each has a generated name, no results and these arguments, in order:
//   - its inputs: a memref for a buffer, and a value for a scalar;
//   - its outputs, which share no memory with any other argument;
//   - its symbols, as `index`;
//   - its part of the workspace, as `memref<0xi8>`.
// Memref arguments that may be assumed not to alias carry `llvm.noalias`. The manifest lists the
// entry points, which nothing in the module calls. The others are private. None is recursive.
// A function of very many calls leaves them to private parts, which take just the values they use.
//
// Threads. An `scf.parallel` has one dimension, runs from 0 by 1 up to a bound of at least 0, has
// no results, and holds neither another one nor a call of a function with a body. Its body may use
// any value from outside it.
//
// Failure. A `cf.assert` has the message "PLACE: CAUSE". It may stand at any depth, in a parallel
// loop too. When it fails, nothing after it may run in its thread, nor after the parallel loop or
// the call that holds it.
//
// GPUs. For a target with one, the module also has ops of gpu, and no `scf.parallel`. A
// `gpu.launch` has one dimension, a constant number of threads, and at least 0 groups. All memory
// but allocas is on the device, and starts at a multiple of kDeviceAlignment. A `cf.assert` in a
// launch skips only the rest of its own block, which holds no barrier unless the whole group fails
// alike; the call fails later.
//
// Services. The module declares those of the symbols below that it uses. Other globals are the
// labels of prints, which end with a zero byte.

#ifndef TIR_LOWERING_UPSTREAM_MANIFEST_H_
#define TIR_LOWERING_UPSTREAM_MANIFEST_H_

#include <string>
#include <vector>

#include "dlpack/dlpack.h"
#include "mlir/IR/BuiltinOps.h"

#include "ir/symbolic/expr.h"

namespace tir {

/// `func.func private @tir_scratch() -> memref<0xi8>`: the running thread's scratch memory. Outside
/// parallel loops that is the calling thread's.
constexpr llvm::StringLiteral kScratchFunction = "tir_scratch";
/// `func.func private @tir_on_kernel(i64)`: the kernel call with this index is about to run. Only
/// entry points and their parts call it, and only outside parallel loops.
constexpr llvm::StringLiteral kOnKernelFunction = "tir_on_kernel";
/// `func.func private @tir_show(index, index)`: sets the value of this number among those that the
/// message of the next `cf.assert` shows, each in the place of a TIR_SHOWN_VALUE.
constexpr llvm::StringLiteral kShowFunction = "tir_show";
/// These are the members of TirCall that have such names, without its first argument. Integers are
/// `index`, and pointers are memrefs. Only code outside parallel loops calls them.
constexpr llvm::StringLiteral kReserveFunction = "tir_reserve";
constexpr llvm::StringLiteral kResizeOutputFunction = "tir_resize_output";
constexpr llvm::StringLiteral kReserveScratchFunction = "tir_reserve_scratch";
constexpr llvm::StringLiteral kPrintFunction = "tir_print";
constexpr llvm::StringLiteral kCallExternalFunction = "tir_call_external";
constexpr llvm::StringLiteral kLaunchFunction = "tir_launch";
constexpr llvm::StringLiteral kReadDeviceFunction = "tir_read_device";
constexpr llvm::StringLiteral kWriteDeviceFunction = "tir_write_device";
constexpr llvm::StringLiteral kCountThreadsFunction = "tir_count_threads";
/// `memref.global "private" constant @tir_weights : memref<BYTESxi8>`, without a value: its bytes
/// are the manifest's constants.
constexpr llvm::StringLiteral kWeightsGlobal = "tir_weights";

/// Launches call the services with this prefix, if the GpuDescription has their instructions. Each
/// is declared once for every type that it is called with, with a suffix such as `.3`.
constexpr llvm::StringLiteral kGpuServicePrefix = "tir_gpu_";
/// `(memref to, index, memref from, index, [i1 reads,] index count)`: starts to copy a constant
/// number of elements to shared memory, or to store zeros unless `reads`.
constexpr llvm::StringLiteral kCopyAsyncFunction = "tir_gpu_copy_async";
/// `()`: ends a batch of the thread's copies.
constexpr llvm::StringLiteral kCommitCopiesFunction = "tir_gpu_commit_copies";
/// `(index batches)` waits for all but so many of the thread's latest batches, and `()` for all its
/// copies.
constexpr llvm::StringLiteral kAwaitCopiesFunction = "tir_gpu_await_copies";
/// `(memref, index, i1 transposed) -> vector<Nx2xT>`: a warp loads N squares of 8 x 8 elements from
/// shared memory. Each eight lanes give the lines of one square, and every lane gets a pair of
/// each.
constexpr llvm::StringLiteral kLoadMatrixFunction = "tir_gpu_load_matrix";
/// `(4 of left, 2 of right, 4 sums) -> 4 sums`: a warp multiplies matrices that are spread over its
/// lanes as in `mma.sync`. Sums are f32, and the factors f32 or pairs of narrow floats.
constexpr llvm::StringLiteral kMultiplyMatricesFunction = "tir_gpu_multiply_matrices";
/// `(memref, index, index line, index panel) -> i64`: tells `wgmma` of a swizzled tile that starts
/// there. Its lines and its panels have these constant numbers of bytes.
constexpr llvm::StringLiteral kDescribeTileFunction = "tir_gpu_describe_tile";
/// `(i1 bf16, i1 transposesLeft, i1 transposesRight, steps..., sums...) -> sums`: four warps
/// multiply by `wgmma`, and wait for the result. Each step along K has a left tile, or four
/// registers as for kMultiplyMatricesFunction, and then a right tile.
constexpr llvm::StringLiteral kWgmmaFunction = "tir_gpu_wgmma";
/// `()`: lets `wgmma` see, after the next barrier, what the thread has put in shared memory.
constexpr llvm::StringLiteral kPublishFunction = "tir_gpu_publish";
/// `(index threads)`: a barrier for only the first so many threads of the group.
constexpr llvm::StringLiteral kPartialBarrierFunction = "tir_gpu_partial_barrier";
/// `(memref, index...) -> memref`, on the host: a tensor map for a launch to use. The operands are
/// the words of one, as in TirKernel.
constexpr llvm::StringLiteral kMapTensorFunction = "tir_gpu_map_tensor";
/// These four start with the `(memref<Nxi64>, index)` of an `mbarrier`. The first sets the number
/// of arrivals in each phase, and the second waits for the end of the phase of a parity. By the
/// third a warp arrives, or with a number of bytes, a thread that announces them.
constexpr llvm::StringLiteral kInitBarrierFunction = "tir_gpu_init_barrier";
constexpr llvm::StringLiteral kAwaitBarrierFunction = "tir_gpu_await_barrier";
constexpr llvm::StringLiteral kArriveFunction = "tir_gpu_arrive";
/// Goes on with `(memref to, index, map, index...)`: starts TMA's copy of the box at these indices,
/// the innermost first.
constexpr llvm::StringLiteral kCopyTensorFunction = "tir_gpu_copy_tensor";

constexpr int64_t kDeviceAlignment = 16;
/// That of the workgroup attributions of a launch.
constexpr int64_t kSharedMemorySpace = 3;

/// Null unless the name is that of one of the functions above.
mlir::FunctionType getServiceType(mlir::MLIRContext *context, llvm::StringRef name);

/// Integers have no sign, and a bool is an `i8`.
mlir::Type getStorageType(mlir::Type elementType);
/// How descriptors and the runtime know an element type.
DLDataType getDataType(mlir::Type elementType);

struct Manifest {
  struct Param {
    enum class Kind { Tensor, Scalar, Size, Parameter };

    std::string name;
    /// A size is an i64 that binds the symbol of its name. Sizes follow the other inputs, and have
    /// no argument of their own in the `func.func`, which gets them among its symbols. A parameter
    /// is a tensor of constant shape that the runtime supplies.
    Kind kind = Kind::Tensor;
    mlir::Type elementType;
    /// Of a tensor, as it lies in memory.
    llvm::SmallVector<Expr> shape;
  };

  struct KernelCall {
    std::string name;
    /// Model nodes or source lines.
    std::string source;
    /// Its arithmetic ops and the bytes of its arguments. Empty if data decides them.
    llvm::SmallVector<Expr> work;
  };

  struct Function {
    /// As users know it.
    std::string name;
    /// The name of its `func.func`.
    std::string entry;
    llvm::SmallVector<Expr> symbols;
    /// The symbols that stand for those sizes of outputs which depend on data.
    llvm::SmallVector<Expr> finds;
    std::vector<Param> inputs;
    std::vector<Param> outputs;
    Expr workspaceBytes;
    /// For each thread.
    Expr scratchBytes;
    std::vector<KernelCall> kernelCalls;
  };

  struct Constant {
    /// getConstantBytes gives its bytes.
    mlir::Attribute value;
    mlir::Type elementType;
    /// In the weights. A multiple of kAlignment.
    int64_t offset = 0;
    int64_t bytes = 0;
  };

  struct External {
    std::string name;
  };

  static constexpr llvm::StringLiteral kAttribute = "tir.manifest";
  static constexpr int64_t kAlignment = 64;

  std::vector<Function> functions;
  /// Empty, or the name of the function that computes parameters from others.
  std::string prepare;
  /// By rising offset. What lies between them is never read.
  std::vector<Constant> constants;
  std::vector<External> externals;

  int64_t getWeightsBytes() const {
    return constants.empty() ? 0 : constants.back().offset + constants.back().bytes;
  }

  /// The module's manifest, checked against its functions, with its constants loaded. If it has
  /// none, the error names the pass to run.
  static mlir::FailureOr<Manifest> of(mlir::ModuleOp module);
  void attachTo(mlir::ModuleOp module) const;
};

} // namespace tir

#endif // TIR_LOWERING_UPSTREAM_MANIFEST_H_
