// A plugin that gives a built-in annotation another meaning.

#include "driver/plugins.h"
#include "ir/annotations/annotation.h"

static const tir::Annotation<tir::annotation::Bool> kClash{{
    .name = "tir.unroll",
    .carriers = {"tir.for"},
    .doc = "Whether the loop is unrolled.",
}};

TIR_PLUGIN(plugin) {}
