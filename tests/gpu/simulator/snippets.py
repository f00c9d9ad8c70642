"""Wraps a few lines of PTX in a kernel, and runs it."""

import re

import numpy as np

from benchmarks.gpu.ptx import Kernel, TensorMap

# %t is the thread, %s the start of shared memory, %own the thread's 16 bytes there, and %mine its
# 16 bytes of the array at %g. %first holds in thread 0, and %low in warp 0.
FRAME = """.version 8.0
.target sm_90a
.address_size 64
.extern .shared .align 1024 .b8 room[];
.visible .entry snippet(.param .u64 array, .param .align 64 .b8 map[128]) .maxnreg 64 {
  .reg .pred %first, %low, %p;
  .reg .b32 %t, %s, %own, %r<8>, %d<4>;
  .reg .b64 %g, %mine, %map, %rd<4>;
  mov.u32 %t, %tid.x; mov.u32 %s, room; mad.lo.u32 %own, %t, 16, %s;
  ld.param.u64 %g, [array]; mad.wide.u32 %mine, %t, 16, %g;
  mov.u64 %map, map; cvta.param.u64 %map, %map;
  setp.eq.u32 %first, %t, 0; setp.lt.u32 %low, %t, 32;
BODY
  ret;
}
"""


def make_ptx(body):
    return FRAME.replace("BODY", body)


def find_line(body, opcode):
    """The number of the last line that holds it."""
    ptx = make_ptx(body)
    return ptx.count("\n", 0, [*re.finditer(re.escape(opcode), ptx)][-1].start()) + 1


def run_ptx(ptx, threads=128, groups=1):
    """Returns the array, which starts as 0, 1, 2, ... in rows of 64, and the counts."""
    array = np.arange(64 * 64, dtype=np.int32).reshape(64, 64)
    counts = Kernel(ptx, threads, 16384).launch(groups, array, TensorMap(array, (8, 16)))
    return array.ravel(), counts


def run(body, threads=128, groups=1):
    return run_ptx(make_ptx(body), threads, groups)
