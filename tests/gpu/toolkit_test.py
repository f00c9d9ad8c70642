"""What only NVIDIA's assembler and headers can judge. Triton's package brings both.

Each program is assembled for one of the targets, or with TIR_TEST_ALL_TARGETS=1 for all.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

from benchmarks.gpu.checks import CHECKS
from benchmarks.gpu.program import CUDA_PLAIN, tool
from benchmarks.gpu.ptx import read_ptx
from benchmarks.gpu.rows import make_rows
from benchmarks.gpu.triton_peer import NVIDIA_TOOLS

PTXAS = NVIDIA_TOOLS / "ptxas"

PROGRAMS = {check.name: check.program for check in CHECKS}
PROGRAMS |= {f"timed_{row.name}": row.program for row in make_rows()}
TARGETS = {
    "sm_80": ("sm_80", ""),
    "sm_80_tf32": ("sm_80", "-tf32=true"),
    "sm_80_plain": ("sm_80", CUDA_PLAIN),
    "sm_90a": ("sm_90a", ""),
}
CASES = [
    (name, target)
    for i, name in enumerate(PROGRAMS)
    for j, target in enumerate(TARGETS)
    if i % len(TARGETS) == j or os.environ.get("TIR_TEST_ALL_TARGETS") == "1"
]


@pytest.mark.parametrize(("name", "target"), CASES)
def test_assembles_without_spills(name, target, tmp_path):
    arch, options = TARGETS[target]
    source, artifact = tmp_path / "model.mlir", tmp_path / "model.so"
    source.write_text(PROGRAMS[name].text())
    tool("tir-compile", source, f"--target=cuda -arch={arch} {options}", "-o", artifact)
    ptx = read_ptx(artifact)
    (tmp_path / "model.ptx").write_text(ptx)
    command = [PTXAS, "-v", f"-arch={arch}", tmp_path / "model.ptx", "-o", tmp_path / "model.cubin"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert set(re.findall(r"(\d+) bytes spill", report)) == {"0"}, report
    # An array that is not in registers is as slow as a spill. The sort indexes its own by data.
    assert "argsort" in name or ".local" not in ptx

    if options == CUDA_PLAIN:
        assert not re.search(r"mma|shfl\.|cp\.async|ldmatrix", ptx)
        return
    is_product = re.search("product|dense|attention|resnet|minilm|conv_f16", name)
    is_narrow = PROGRAMS[name].dtype in ("f16", "bf16", *["f32"] * ("tf32" in options))
    if is_product:
        # A tile of few rows takes mma.sync on any target.
        assert bool(re.search(r"mma\.sync|wgmma\.mma_async", ptx)) == is_narrow
    if re.match("timed_(product|dense|attention)", name):
        assert "cp.async" in ptx
        assert ("wgmma.mma_async" in ptx) == (is_narrow and arch == "sm_90a")
    if name in ("timed_softmax", "timed_layer_norm"):
        assert "shfl.sync" in ptx


PREAMBLE = """
#include <algorithm>
#include <cuda.h>
#include <type_traits>
#include "runtime/blas/cublas_api.h"
using namespace tir::runtime::cuda;

template <typename Result, typename... A, typename... B>
constexpr bool agree(Result (*)(A...), Code (*)(B...)) {
  return ((sizeof(A) == sizeof(B) && std::is_pointer_v<A> == std::is_pointer_v<B>) && ...);
}
"""

DRIVER = """
#define CHECK(name, ...) static_assert(agree(name, decltype(Api::name)()));
TIR_CUDA_FUNCTIONS(CHECK)
static_assert(kOutOfMemory == CUDA_ERROR_OUT_OF_MEMORY && kNoDevice == CUDA_ERROR_NO_DEVICE);
static_assert(kUnsupportedPtxVersion == CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
static_assert(kCapabilityMajor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
static_assert(kCapabilityMinor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
static_assert(kMaxSharedBytesOfDevice == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
static_assert(kMaxSharedBytesOfKernel == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
static_assert(kCaptureRelaxed == CU_STREAM_CAPTURE_MODE_RELAXED);
static_assert(kJitErrorLog == CU_JIT_ERROR_LOG_BUFFER);
static_assert(kJitErrorLogBytes == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
static_assert(kStreamNonBlocking == CU_STREAM_NON_BLOCKING);
static_assert(kEventWithoutTiming == CU_EVENT_DISABLE_TIMING);
static_assert(kNotInitialized == CUDA_ERROR_NOT_INITIALIZED);
constexpr bool isSticky(CUresult code) { return std::ranges::count(kStickyErrors, code); }
static_assert(isSticky(CUDA_ERROR_ILLEGAL_ADDRESS) && isSticky(CUDA_ERROR_LAUNCH_TIMEOUT));
static_assert(isSticky(CUDA_ERROR_ASSERT) && isSticky(CUDA_ERROR_HARDWARE_STACK_ERROR));
static_assert(isSticky(CUDA_ERROR_ILLEGAL_INSTRUCTION) && isSticky(CUDA_ERROR_INVALID_PC));
static_assert(isSticky(CUDA_ERROR_MISALIGNED_ADDRESS) && isSticky(CUDA_ERROR_LAUNCH_FAILED));
static_assert(isSticky(CUDA_ERROR_ECC_UNCORRECTABLE) && isSticky(CUDA_ERROR_EXTERNAL_DEVICE));
static_assert(!isSticky(CUDA_ERROR_OUT_OF_MEMORY) && !isSticky(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES));
static_assert(kCaptureThreadLocal == CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
static_assert(kCaptureRelaxed == CU_STREAM_CAPTURE_MODE_RELAXED);
static_assert(kMaxSharedBytesOfDevice == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
static_assert(kMaxSharedBytesOfKernel == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
"""

CUBLAS = """
#include <cublas_v2.h>
namespace blas = tir::runtime::cublas;

template <typename... A>
using Gemm = cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
    const void *, const void *, cudaDataType, int, long long, const void *, cudaDataType, int,
    long long, const void *, void *, cudaDataType, int, long long, int, A...);
static_assert(agree(cublasCreate_v2, blas::Api().cublasCreate_v2));
static_assert(agree(cublasSetStream_v2, blas::Api().cublasSetStream_v2));
static_assert(agree(cublasSetMathMode, blas::Api().cublasSetMathMode));
static_assert(agree(Gemm<cublasComputeType_t, cublasGemmAlgo_t>(cublasGemmStridedBatchedEx),
                    blas::Api().cublasGemmStridedBatchedEx));

static_assert(blas::kF32 == CUDA_R_32F && blas::kF64 == CUDA_R_64F && blas::kF16 == CUDA_R_16F);
static_assert(blas::kBf16 == CUDA_R_16BF && blas::kDefaultAlgorithm == CUBLAS_GEMM_DEFAULT);
static_assert(blas::kComputeF32 == CUBLAS_COMPUTE_32F && blas::kComputeF64 == CUBLAS_COMPUTE_64F);
static_assert(blas::kAsItIs == CUBLAS_OP_N && blas::kTransposed == CUBLAS_OP_T);
static_assert(blas::kNoReducedPrecisionReduction ==
              CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
"""


def check_against_headers(assertions, include, folder):
    (folder / "same.cc").write_text(PREAMBLE + assertions)
    tool("clang-22", "-std=c++20", "-fsyntax-only", "-I.", f"-I{include}", folder / "same.cc")


def test_the_driver_api_is_declared_as_in_the_toolkit(tmp_path):
    check_against_headers(DRIVER, NVIDIA_TOOLS.parent / "include", tmp_path)


def test_cublas_is_declared_as_in_the_toolkit(tmp_path):
    include = Path("/usr/local/cuda/include")
    if not (include / "cublas_v2.h").exists():
        pytest.skip("the headers of cuBLAS are not installed")
    check_against_headers(CUBLAS, include, tmp_path)
