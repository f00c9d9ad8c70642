// What a descriptor says beyond the manifest and the processor, and how it is linked.

#ifndef TIR_CODEGEN_CPU_PROVENANCE_H_
#define TIR_CODEGEN_CPU_PROVENANCE_H_

#include <optional>

#include "codegen/device_code.h"
#include "lowering/upstream/manifest.h"
#include "runtime/abi.h"

namespace tir::cpu {

/// The global symbols of a module's objects.
struct Exports {
  enum class Form {
    Library, ///< The descriptor, in the section where the runtime looks for it.
    Archive, ///< A TirModel.
    Inner,   ///< A hidden descriptor, for that of the host.
  };

  Form form = Form::Library;
  std::string descriptor = TIR_DESCRIPTOR_SYMBOL;
  /// Ends the hidden symbols, the weights and the functions, which another model in the same
  /// program has too.
  std::string suffix;

  std::string getWeights() const { return kWeightsGlobal.str() + suffix; }
};

struct Provenance {
  /// The whole target's.
  std::string spec;
  /// None if the host runs everything.
  std::optional<DeviceCode> device;
  Exports exports;
  /// The external functions that another object of the artifact has, and its descriptor.
  std::vector<std::string> offloadedFunctions;
  std::string offloadedDescriptor;
};

} // namespace tir::cpu

#endif // TIR_CODEGEN_CPU_PROVENANCE_H_
