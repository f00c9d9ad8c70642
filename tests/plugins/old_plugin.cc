// A plugin as another release would have built it.

#include "driver/plugins.h"

extern "C" const tir::PluginEntry tirPluginEntry = {"tir 0.0.1 with LLVM 17.0.0", nullptr};
