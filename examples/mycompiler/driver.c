// The driver of a make-believe device, which builds its code with `cc`. Its addresses have a mark
// in their top byte, so the host cannot follow one, and only what is copied in reaches a kernel.

#include "tir/runtime/driver.h"

#include <dlfcn.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

static const uint64_t kMark = (uint64_t)0xd1 << 56;

typedef void (*Kernel)(int64_t group, const uint64_t *words);

typedef struct Device {
  void *library;
  const Kernel *kernels;
  long launches, bytesIn, bytesOut;
} Device;

static void *memoryAt(uint64_t address) { return (void *)(address ^ kMark); }

static void *build(const char *code) {
  char source[] = "/tmp/mycompiler-XXXXXX", library[sizeof source + 3];
  int file = mkstemp(source), status = 1;
  if (file < 0)
    return NULL;
  snprintf(library, sizeof library, "%s.so", source);
  char *command[] = {"cc",      "-O1",   "-fwrapv", "-fno-strict-aliasing",
                     "-shared", "-fPIC", "-xc",     source,
                     "-lm",     "-o",    library,   NULL};
  pid_t child;
  if (dprintf(file, "%s", code) >= 0 && !posix_spawnp(&child, "cc", NULL, NULL, command, environ))
    waitpid(child, &status, 0);
  void *handle = status == 0 ? dlopen(library, RTLD_NOW) : NULL;
  close(file);
  unlink(source);
  unlink(library);
  return handle;
}

static const char *openDevice(const TirDeviceCode *code, const char *choice, void **result) {
  Device *device = calloc(1, sizeof *device);
  if (!device || !(device->library = build(code->code))) {
    free(device);
    return "cc cannot build the kernels";
  }
  device->kernels = dlsym(device->library, "kernels");
  *result = device;
  return NULL;
}

static void closeDevice(void *own) {
  Device *device = own;
  if (getenv("MYCOMPILER_LOG"))
    fprintf(stderr, "mycompiler: %ld launches, %ld bytes in, %ld bytes out\n", device->launches,
            device->bytesIn, device->bytesOut);
  dlclose(device->library);
  free(device);
}

static const char *allocate(void *device, int64_t bytes, uint64_t *address) {
  void *memory = NULL;
  if (posix_memalign(&memory, TIR_ALIGNMENT, bytes) != 0)
    return "it is full";
  *address = (uint64_t)memory ^ kMark;
  return NULL;
}

static void release(void *device, uint64_t address) { free(memoryAt(address)); }

static const char *copyIn(void *device, uint64_t to, const void *from, int64_t bytes) {
  ((Device *)device)->bytesIn += bytes;
  memcpy(memoryAt(to), from, bytes);
  return NULL;
}

static const char *copyOut(void *device, void *to, uint64_t from, int64_t bytes) {
  ((Device *)device)->bytesOut += bytes;
  memcpy(to, memoryAt(from), bytes);
  return NULL;
}

static const char *copy(void *device, uint64_t to, uint64_t from, int64_t bytes) {
  memcpy(memoryAt(to), memoryAt(from), bytes);
  return NULL;
}

static const char *launch(void *own, int64_t kernel, int64_t groups, const uint64_t *words) {
  Device *device = own;
  ++device->launches;
  for (int64_t group = 0; group < groups; ++group)
    device->kernels[kernel](group, words);
  return NULL;
}

const TirDriver tir_driver_mycompiler = {.version = TIR_DRIVER_VERSION,
                                         .name = "mycompiler",
                                         .open = openDevice,
                                         .close = closeDevice,
                                         .allocate = allocate,
                                         .release = release,
                                         .write = copyIn,
                                         .read = copyOut,
                                         .copy = copy,
                                         .launch = launch};
