// External functions for `tir-run --library`.

#include <stddef.h>
#include <stdint.h>

#include "dlpack/dlpack.h"

const char *tir_extern_scale(const DLTensor *inputs, int64_t num_inputs, const DLTensor *outputs,
                             int64_t num_outputs) {
  if (num_inputs != 2 || num_outputs != 1 || inputs[1].ndim != 0 || inputs[1].dtype.bits != 32)
    return "the arguments are not those that were declared";
  const float *x = inputs[0].data, *by = inputs[1].data;
  float *y = outputs[0].data;
  for (int64_t i = 0; i < outputs[0].shape[0]; ++i)
    y[i] = x[i] * *by;
  return NULL;
}

const char *tir_extern_my_refuse(const DLTensor *inputs, int64_t num_inputs,
                                 const DLTensor *outputs, int64_t num_outputs) {
  return "not today";
}
