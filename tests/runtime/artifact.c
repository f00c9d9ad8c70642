// An artifact written by hand against abi.h, so that the runtime is tested without the compiler.
// With ONE_FUNCTION defined, it has only the first function.

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "runtime/abi.h"

enum { kInt = 0, kUInt = 1, kFloat = 2, kBfloat = 4, kBool = 6 };

// clang-format off
#define LIST(type, ...) sizeof((type[]){__VA_ARGS__}) / sizeof(type), (const type[]){__VA_ARGS__}
#define SIZE(text, ...) {text, LIST(TirSizeStep, __VA_ARGS__)}
#define PUSH(value) {TIR_SIZE_CONSTANT, value}
#define LOAD(symbol) {TIR_SIZE_SYMBOL, symbol}
#define FIXED(value) SIZE(#value, PUSH(value))
#define SYMBOL(name, number) SIZE(name, LOAD(number))
#define TENSOR(name, code, bits, ...) {name, TIR_PARAM_TENSOR, code, bits, LIST(TirSize, __VA_ARGS__)}
#define SCALAR(name, code, bits) {name, TIR_PARAM_SCALAR, code, bits}
#define SIZE_PARAM(name) {name, TIR_PARAM_SIZE, kInt, 64}
#define SYMBOLS(...) LIST(Name, __VA_ARGS__)
#define PARAMS(...) LIST(TirParam, __VA_ARGS__)
// clang-format on

typedef const char *Name;

typedef struct {
  const float *x;
  float *result;
} Rows;

static void expRows(void *closure, int64_t begin, int64_t end, void *scratch) {
  const Rows *rows = closure;
  float *row = scratch;
  for (int64_t i = begin; i < end; ++i) {
    for (int j = 0; j < 3; ++j)
      row[j] = expf(rows->x[i * 3 + j]);
    memcpy(rows->result + i * 3, row, 3 * sizeof(float));
  }
}

/// y = exp(x) + bias, by way of scratch memory, the workspace and libm.
static void expBias(TirCall *call, void *const *arguments, const int64_t *symbols) {
  if (((uintptr_t)call->workspace | (uintptr_t)call->scratch) % TIR_ALIGNMENT != 0) {
    call->failure = "artifact.c: the runtime's memory is not aligned";
    return;
  }
  Rows rows = {arguments[0], call->workspace};
  if (call->on_kernel)
    call->on_kernel(call, 0);
  call->parallel_for(call, expRows, &rows, symbols[0]);
  if (call->on_kernel)
    call->on_kernel(call, 1);
  for (int64_t i = 0; i < symbols[0] * 3; ++i)
    ((float *)arguments[2])[i] = rows.result[i] + *(const float *)arguments[1];
}

/// picked = table[indices], and the number of indices.
static void gather(TirCall *call, void *const *arguments, const int64_t *symbols) {
  for (int64_t i = 0; i < symbols[1]; ++i) {
    int64_t index = ((const int64_t *)arguments[1])[i];
    if (index < 0 || index >= symbols[0]) {
      call->failure = "gather.mlir:3:7: an index is out of bounds";
      return;
    }
    ((float *)arguments[2])[i] = ((const float *)arguments[0])[index];
  }
  *(int64_t *)arguments[3] = symbols[1];
}

/// y = x[:4 * n:4]
static void fourth(TirCall *call, void *const *arguments, const int64_t *symbols) {
  for (int64_t i = 0; i < symbols[0]; ++i)
    ((float *)arguments[2])[i] = ((const float *)arguments[0])[i * 4];
}

static void nothing(TirCall *call, void *const *arguments, const int64_t *symbols) {}

static void trap(TirCall *call, void *const *arguments, const int64_t *symbols) {
  __builtin_trap();
}

#define DEFINE_COPY(bits)                                                                          \
  static void copy##bits(TirCall *call, void *const *arguments, const int64_t *symbols) {          \
    memcpy(arguments[2], arguments[0], symbols[0] * symbols[1] * symbols[2] * (bits / 8));         \
    memcpy(arguments[3], arguments[1], bits / 8);                                                  \
  }

DEFINE_COPY(8)
DEFINE_COPY(16)
DEFINE_COPY(32)
DEFINE_COPY(64)

// clang-format off
#define ABC SYMBOL("a", 0), SYMBOL("b", 1), SYMBOL("c", 2)
#define COPY(name, code, bits)                                                                     \
  {"copy_" name, copy##bits, SYMBOLS("a", "b", "c"),                                               \
   PARAMS(TENSOR("x", code, bits, ABC), SCALAR("s", code, bits)),                                  \
   PARAMS(TENSOR("y", code, bits, ABC), SCALAR("t", code, bits)), FIXED(0), FIXED(0)}

static const struct {
  TirKernelCall calls[2];
  TirKernelWork work[2];
} expBiasKernels = {
    {{"exp", "node \"a\\b\"\t1"}, {"add_bias", "model.mlir:7:3"}},
    {{SIZE("n * 3", LOAD(0), PUSH(3), {TIR_SIZE_MUL}), FIXED(24)}, {FIXED(0), FIXED(0)}}};

static const TirFunction functions[] = {
    {"exp_bias", expBias, SYMBOLS("n"),
     PARAMS(TENSOR("x", kFloat, 32, SYMBOL("n", 0), FIXED(3)), SCALAR("bias", kFloat, 32)),
     PARAMS(TENSOR("y", kFloat, 32, SYMBOL("n", 0), FIXED(3))),
     SIZE("n * 12", LOAD(0), PUSH(12), {TIR_SIZE_MUL}), FIXED(12),
     2, expBiasKernels.calls},
    {"gather", gather, SYMBOLS("m", "n"),
     PARAMS(TENSOR("in:0", kFloat, 32, SYMBOL("m", 0)), TENSOR("in:0=a", kInt, 64, SYMBOL("n", 1))),
     PARAMS(TENSOR("picked", kFloat, 32, SYMBOL("n", 1)), SCALAR("count", kInt, 64)),
     FIXED(0), FIXED(0)},
    {"fourth", fourth, SYMBOLS("n"),
     PARAMS(TENSOR("x", kFloat, 32, SIZE("n * 4", LOAD(0), PUSH(4), {TIR_SIZE_MUL})),
            SIZE_PARAM("n")),
     PARAMS(TENSOR("y", kFloat, 32, SYMBOL("n", 0))), FIXED(0), FIXED(0)},
    {"square", nothing, SYMBOLS("n"), PARAMS(SIZE_PARAM("n")),
     PARAMS(TENSOR("y", kInt, 8,
                   SIZE("n * n - 1", LOAD(0), LOAD(0), {TIR_SIZE_MUL}, PUSH(-1), {TIR_SIZE_ADD}))),
     FIXED(0), FIXED(0)},
    {"reserve", nothing, SYMBOLS("w", "s"), PARAMS(SIZE_PARAM("w"), SIZE_PARAM("s")), 0, 0,
     SIZE("w * 2", LOAD(0), PUSH(2), {TIR_SIZE_MUL}), SYMBOL("s", 1)},
    {"trap", trap, 0, 0, 0, 0, PARAMS(SCALAR("y", kFloat, 32)), FIXED(0), FIXED(0)},
    COPY("bool", kBool, 8),
    COPY("int8", kInt, 8), COPY("int16", kInt, 16), COPY("int32", kInt, 32), COPY("int64", kInt, 64),
    COPY("uint8", kUInt, 8), COPY("uint16", kUInt, 16), COPY("uint32", kUInt, 32),
    COPY("uint64", kUInt, 64),
    COPY("float16", kFloat, 16), COPY("float32", kFloat, 32), COPY("float64", kFloat, 64),
    COPY("bfloat16", kBfloat, 16),
};
// clang-format on

__attribute__((section(TIR_DESCRIPTOR_SECTION))) const TirDescriptor tir_descriptor = {
    .magic = TIR_ABI_MAGIC,
    .abi_version = TIR_ABI_VERSION,
    .compiler_version = TIR_VERSION,
    .target = "cpu -mcpu=x86-64-v2",
    .triple = "x86_64-linux-gnu",
    .features = "sse3,ssse3,sse4.2",
#ifdef ONE_FUNCTION
    .num_functions = 1,
#else
    .num_functions = sizeof functions / sizeof *functions,
#endif
    .functions = functions,
};
