"""Builds plugins for the tools."""

load("//bazel:mlir.bzl", "mlir_library")

def _headers_impl(ctx):
    contexts = [dep[CcInfo].compilation_context for dep in ctx.attr.deps]
    merged = cc_common.merge_compilation_contexts(compilation_contexts = contexts)
    return [CcInfo(compilation_context = merged)]

_headers = rule(implementation = _headers_impl, attrs = {"deps": attr.label_list(providers = [CcInfo])})

def tir_plugin(name, srcs, deps = [], **kwargs):
    """A shared library for `--plugin`.

    Args:
      name: The file, as in "libmine.so".
      srcs: Its sources, one of which uses TIR_PLUGIN.
      deps: The project's libraries that they include. None is linked: the tool has them all.
      **kwargs: Passed to each target.
    """
    _headers(name = name + "_headers", deps = deps + [Label("//driver:plugins")], **kwargs)
    mlir_library(name = name + "_objects", srcs = srcs, deps = [name + "_headers"], **kwargs)
    native.cc_binary(name = name, linkshared = True, deps = [name + "_objects"], **kwargs)
