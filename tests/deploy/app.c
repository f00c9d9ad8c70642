// Feeds the result of one linked model to another.

#include <stdio.h>
#include <stdlib.h>

#include "first.h"
#include "second-model.h"

static void check(const char *error) {
  if (!error)
    return;
  fprintf(stderr, "error: %s\n", error);
  exit(1);
}

int main(void) {
  const TirModel *models[] = {&tir_model_first, &tir_model_second_model};
  TirOptions options = TIR_DEFAULT_OPTIONS;
  TirRunner *runners[2];
  float x[] = {0, 1, 2};
  int64_t size = 3;
  DLTensor tensor = {x, {kDLCPU, 0}, 1, {kDLFloat, 32, 1}, &size, NULL, 0};
  for (int index = 0; index < 2; ++index) {
    TirModule *module;
    check(tirOpen(models[index], &options, &module));
    check(tirCreateRunner(module, NULL, 2, &runners[index]));
    tirFreeModule(module);
    check(tirSetNamedInput(runners[index], "x", &tensor));
    check(tirRun(runners[index]));
    check(tirGetOutput(runners[index], 0, &tensor));
  }
  for (int index = 0; index < 3; ++index)
    printf("%.7f\n", ((float *)tensor.data)[index]);
  tirFreeRunner(runners[0]);
  tirFreeRunner(runners[1]);
  return 0;
}
