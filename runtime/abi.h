// The contract between a compiled artifact and the runtime that loads it.
//
// An artifact exports one symbol, a TirDescriptor, and runs no code when it is loaded. Every field
// is eight bytes wide, so the layout is the same on all 64-bit targets. Strings are UTF-8 and end
// with a zero byte. A change to this file needs a new TIR_ABI_VERSION, unless it only adds what
// artifacts with a new kind of requirement use: older runtimes refuse those.

#ifndef TIR_RUNTIME_ABI_H_
#define TIR_RUNTIME_ABI_H_

#include <stdint.h>

#define TIR_VERSION "0.2.0"
#define TIR_ABI_VERSION 4
/// The oldest that the runtime reads.
#define TIR_OLDEST_ABI_VERSION 3
#define TIR_ABI_MAGIC 0x0054524152495400 /* "\0TIRART\0" */

/// The name of the descriptor in a shared library, and of the ELF section that holds it.
#define TIR_DESCRIPTOR_SYMBOL "tir_descriptor"
#define TIR_DESCRIPTOR_SECTION ".tir.descriptor"

/// The alignment in bytes of the weights, the workspace and each thread's scratch memory.
/// Arguments need only the alignment of their element type.
#define TIR_ALIGNMENT 64

/// In the text of a failure, each such byte stands for the next of the call's `shown` values.
#define TIR_SHOWN_VALUE '\x1a'
#define TIR_MAX_SHOWN_VALUES 32
/// Follows the place in the text of a failure if the kernel serves several places. The source of
/// the kernel call that is running is then the right one.
#define TIR_SHARED_PLACE '\x19'

/// The kind of requirement that names an external function. If it has data, the artifact brings the
/// function itself: that is a second TirDescriptor, for a device, with a function of this name.
#define TIR_REQUIRES_FUNCTION "function"
/// The kind that names a driver, such as "cuda". Its data is a TirDeviceCode. It follows all
/// others.
#define TIR_REQUIRES_DEVICE "device"

/// A step of a stack machine that computes a size. The last six pop two values and push one.
/// Division rounds down, and a divisor below 1 counts as 1.
enum TirSizeOp {
  TIR_SIZE_CONSTANT, ///< Pushes `value`.
  TIR_SIZE_SYMBOL,   ///< Pushes the function's symbol number `value`.
  TIR_SIZE_ADD,
  TIR_SIZE_MUL,
  TIR_SIZE_FLOORDIV,
  TIR_SIZE_MOD,
  TIR_SIZE_MIN,
  TIR_SIZE_MAX,
};

typedef struct TirSizeStep {
  int64_t op;
  int64_t value;
} TirSizeStep;

/// A size as a function of symbols. As a dimension of an input, a lone symbol binds that symbol.
/// A dimension of an output has no steps if it depends on data; see `resize_output`.
typedef struct TirSize {
  const char *text; ///< For people, such as "n * 128".
  int64_t num_steps;
  const TirSizeStep *steps;
} TirSize;

enum TirParamKind {
  TIR_PARAM_TENSOR, ///< Dense, in row-major order.
  TIR_PARAM_SCALAR,
  TIR_PARAM_SIZE, ///< An int64 scalar that binds the symbol of the same name.
};

typedef struct TirParam {
  const char *name;
  int64_t kind;
  int64_t type_code; ///< A DLDataTypeCode; 6 is bool.
  int64_t type_bits;
  int64_t rank;
  const TirSize *shape;
} TirParam;

typedef struct TirCall TirCall;

/// Runs iterations [begin, end) of a parallel loop with the running thread's scratch memory.
typedef void (*TirTask)(void *closure, int64_t begin, int64_t end, void *scratch);

/// What the runtime lends to generated code for one call.
struct TirCall {
  void *workspace;
  void *scratch; ///< The calling thread's.
  /// Runs `task` over [0, count) and returns when all of it is done. Never nested; count may be 0.
  void (*parallel_for)(TirCall *call, TirTask task, void *closure, int64_t count);
  /// Null, or called with a kernel call's index just before that kernel runs.
  void (*on_kernel)(TirCall *call, int64_t index);
  /// Null on entry. Code whose check fails stores "PLACE: CAUSE" here, atomically, and returns.
  const char *failure;
  int64_t shown[TIR_MAX_SHOWN_VALUES];

  // Only the calling thread uses the rest, outside parallel loops. After a result of null or 0 the
  // code must fail, and the runtime adds the cause to its message.

  /// The memory of a slot of the heap, which may move to hold `bytes` and keeps its contents.
  void *(*reserve)(TirCall *call, int64_t slot, int64_t bytes);
  /// Likewise for an output whose shape depends on data. The last shape given is the result's.
  void *(*resize_output)(TirCall *call, int64_t output, const int64_t *shape);
  /// Gives each thread at least so much scratch memory, and may change `scratch`.
  int64_t (*reserve_scratch)(TirCall *call, int64_t bytes);
  /// `tensors` holds, for one after another: its address, type code, bits, rank and sizes. A
  /// scalar has its value in place of an address, and the rank -1.
  void (*print)(TirCall *call, const char *label, const int64_t *tensors, int64_t count);
  /// Calls the function that is the descriptor's requirement of this number.
  int64_t (*call_external)(TirCall *call, int64_t requirement, const int64_t *tensors,
                           int64_t num_inputs, int64_t num_outputs);

  // For an artifact that requires a device. The addresses of tensors and of the workspace, and
  // those that the functions above take and give, are then the device's. One in the descriptor's
  // weights stands for their copy there.

  /// Queues a kernel of the TirDeviceCode, with a word for each letter of its arguments but 'f'.
  int64_t (*launch)(TirCall *call, int64_t kernel, int64_t groups, const uint64_t *words);
  /// These wait for the kernels before them.
  int64_t (*read_device)(TirCall *call, void *to, uint64_t from, int64_t bytes);
  int64_t (*write_device)(TirCall *call, uint64_t to, const void *from, int64_t bytes);

  /// How many threads share a parallel loop.
  int64_t (*count_threads)(TirCall *call);
};

/// `arguments` points to the data of each input, then of each output and then of each parameter.
/// `symbols` holds the value of each symbol. Outputs must not overlap each other or an input. The
/// pointer to an output whose shape depends on data is not used.
typedef void (*TirEntry)(TirCall *call, void *const *arguments, const int64_t *symbols);

typedef struct TirKernelCall {
  const char *name;
  const char *source; ///< Where the kernel came from: model nodes or source lines.
} TirKernelCall;

/// The arithmetic ops of a kernel call, and the bytes of its arguments; 0 where data decides them.
typedef struct TirKernelWork {
  TirSize operations;
  TirSize bytes;
} TirKernelWork;

typedef struct TirFunction {
  const char *name;
  TirEntry entry;
  int64_t num_symbols;
  const char *const *symbols;
  int64_t num_inputs;
  const TirParam *inputs;
  int64_t num_outputs;
  const TirParam *outputs;
  TirSize workspace_bytes;
  TirSize scratch_bytes; ///< For each thread.
  int64_t num_kernel_calls;
  const TirKernelCall *kernel_calls; ///< As many TirKernelWork follow them.
  /// Tensors of constant shapes. Each is the output of `prepare` that has its name, or failing that
  /// is given by the user.
  int64_t num_parameters;
  const TirParam *parameters;
  /// Null in an artifact. The runtime's copy of this structure leads to the external functions and
  /// the device, and to the data of each parameter.
  const void *externals;
  void *const *parameter_data;
} TirFunction;

/// Something beyond the CPU that an artifact needs, such as device code or an external function.
/// A runtime refuses an artifact that has a kind which it does not know.
typedef struct TirRequirement {
  const char *kind;
  const char *name;
  int64_t size;
  const void *data;
} TirRequirement;

#define TIR_TENSOR_MAP_WORDS 12

typedef struct TirKernel {
  const char *name; ///< In the device's code.
  int64_t threads;  ///< Of each group.
  /// A letter for each argument: 'p' is an address, 'w' any other word, and a last 'f' the address
  /// of an int32. A check that fails puts 1 plus the number of its text there, if it holds 0.
  /// For CUDA, a 'p' and the TIR_TENSOR_MAP_WORDS 'm' after it are one argument, a tensor map: the
  /// bytes of an element and of a swizzled line, and from the innermost dimension on, five pairs of
  /// a size and a box. The box of a dimension that the buffer lacks is 0.
  const char *arguments;
} TirKernel;

enum TirDeviceFlag {
  TIR_DEVICE_NEEDS_F64 = 1,
  TIR_DEVICE_REPLAYS = 2, ///< Launches that repeat may be recorded, and replayed as one.
};

typedef struct TirDeviceCode {
  const char *code; ///< PTX or OpenCL C.
  /// For CUDA, the least compute capability, such as 80, and for OpenCL 0.
  int64_t architecture;
  int64_t flags;
  int64_t num_kernels;
  const TirKernel *kernels;
  int64_t num_failures;
  const char *const *failures; ///< Each is "PLACE: CAUSE".

  // An artifact of version 3 ends here, and a driver gets zeros for the rest.

  /// Null, or for each kernel the bytes of shared memory that its launch must provide.
  const int64_t *shared_bytes;
  /// Where each constant starts in the weights, in rising order. No access runs from one into the
  /// next, so they need not lie together on the device.
  int64_t num_constants;
  const int64_t *constants;
} TirDeviceCode;

typedef struct TirDescriptor {
  int64_t magic;
  int64_t abi_version;
  const char *compiler_version;
  const char *target; ///< As --target takes it.
  const char *triple;
  /// The instruction sets that the code may use beyond the triple's baseline, in LLVM's spelling
  /// and separated by commas, such as "avx,avx2,fma".
  const char *features;
  int64_t num_functions;
  const TirFunction *functions;
  int64_t weights_bytes;
  const void *weights;
  int64_t num_requirements;
  const TirRequirement *requirements;
  /// Null, or the function to call whenever parameters are set. It has no inputs.
  const TirFunction *prepare;
} TirDescriptor;

/// What a static archive exports in place of its descriptor.
typedef struct TirModel {
  const TirDescriptor *descriptor;
  /// Null, or if there are requirements, the address of the runtime's TIR_LINKER_SYMBOL. That
  /// reference alone brings the drivers into a program.
  const void *linker;
} TirModel;

#define TIR_LINKER_SYMBOL "tir_linker"

#endif // TIR_RUNTIME_ABI_H_
