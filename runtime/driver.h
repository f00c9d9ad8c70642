// How a plugin runs an artifact's kernels on a device of its own.

#ifndef TIR_RUNTIME_DRIVER_H_
#define TIR_RUNTIME_DRIVER_H_

#include "abi.h"

#define TIR_DRIVER_VERSION 1

/// A library offers the driver NAME by exporting a `const TirDriver tir_driver_NAME`.
///
/// Each function that has a result returns null, or the text of an error, which must last until the
/// next call. The runtime calls one at a time for each `device`, and work must take effect in that
/// order. An address is any number but 0 to which offsets can be added, and that no pointer of the
/// host's equals.
typedef struct TirDriver {
  int64_t version; ///< TIR_DRIVER_VERSION.
  const char *name;
  /// Builds the code, which outlives the device. `choice` is the user's name for one, or empty.
  const char *(*open)(const TirDeviceCode *code, const char *choice, void **device);
  void (*close)(void *device);
  /// At least 1 byte, at a multiple of TIR_ALIGNMENT.
  const char *(*allocate)(void *device, int64_t bytes, uint64_t *address);
  void (*release)(void *device, uint64_t address);
  /// These two are done with the host's memory when they return.
  const char *(*write)(void *device, uint64_t to, const void *from, int64_t bytes);
  const char *(*read)(void *device, void *to, uint64_t from, int64_t bytes);
  const char *(*copy)(void *device, uint64_t to, uint64_t from, int64_t bytes);
  /// Runs at least 1 group of a kernel, with a word for each letter of its arguments.
  const char *(*launch)(void *device, int64_t kernel, int64_t groups, const uint64_t *words);
  /// Waits for all work. Null if every call above does.
  const char *(*finish)(void *device);
} TirDriver;

#endif // TIR_RUNTIME_DRIVER_H_
