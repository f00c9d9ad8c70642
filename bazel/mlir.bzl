"""Rules for code that is built on MLIR."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")
load(":layers.bzl", "check_layers")

_LLVM = "/usr/lib/llvm-22"

# The compiler spends its time inside libLLVM, so a higher level only slows the build.
_COPTS = ["-O1"]

def _precompiled_header_impl(ctx):
    toolchain = find_cpp_toolchain(ctx)
    features = cc_common.configure_features(
        ctx = ctx,
        cc_toolchain = toolchain,
        requested_features = ctx.features,
        unsupported_features = ctx.disabled_features,
    )
    flags = cc_common.get_memory_inefficient_command_line(
        feature_configuration = features,
        action_name = "c++-compile",
        variables = cc_common.create_compile_variables(
            feature_configuration = features,
            cc_toolchain = toolchain,
            user_compile_flags = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts + _COPTS,
            use_pic = True,
        ),
    )
    output = ctx.actions.declare_file(ctx.label.name + ".pch")
    root = ctx.label.workspace_root
    generated = ctx.bin_dir.path + (root and "/" + root)

    # As one text on standard input, read from the root, the headers leave no path of the sandbox in
    # the result. So it stays the same when a header changes that it does not hold.
    ctx.actions.run_shell(
        command = """set -o pipefail; headers=$1 output=$2; shift 2
            cat $headers | "$@" -E -frewrite-includes -xc++ - |
            "$@" -fpch-instantiate-templates -Xclang -fno-pch-timestamp \\
                -Xclang -working-directory=/ -xc++-header - -o - >$output""",
        arguments = [" ".join([src.path for src in ctx.files.srcs]), output.path] +
                    [toolchain.compiler_executable, "-iquote" + (root or "."), "-iquote" + generated] + flags,
        inputs = depset(
            ctx.files.srcs + ctx.files.hdrs,
            transitive = [dep[CcInfo].compilation_context.headers for dep in ctx.attr.deps],
        ),
        outputs = [output],
        use_default_shell_env = True,
        mnemonic = "PrecompileHeader",
    )
    return [DefaultInfo(files = depset([output]))]

precompiled_header = rule(
    implementation = _precompiled_header_impl,
    attrs = {
        "deps": attr.label_list(providers = [CcInfo], doc = "Libraries whose headers they include."),
        "hdrs": attr.label_list(allow_files = True, doc = "Other files that they include."),
        "srcs": attr.label_list(allow_files = True, doc = "The headers to precompile."),
        "_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
    },
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)

def mlir_library(name, srcs = None, hdrs = None, deps = [], passes = None, precompiled = None, **kwargs):
    """A cc_library that uses MLIR. It is linked whole, so that plugins find every symbol.

    Args:
      name: The library.
      srcs: Its sources. Without these and `hdrs`, it has all the files of its folder.
      hdrs: Its headers.
      deps: Libraries that bazel/layers.bzl lets this folder use.
      passes: If the folder has a passes.td, the NAME in its function `registerNAMEPasses`.
        passes.h declares them, and is generated unless it is among `hdrs`.
      precompiled: A `precompiled_header` in place of the usual one.
      **kwargs: Passed to the library.
    """
    check_layers(deps)
    if srcs == None and hdrs == None:
        srcs, hdrs = native.glob(["*.cc"], allow_empty = True), native.glob(["*.h"], allow_empty = True)
    if passes:
        _run_tablegen("passes.td", "passes.h.inc", "-gen-pass-decls -name " + passes)
    if passes and "passes.h" not in hdrs:
        hdrs = hdrs + ["passes.h"]
        native.genrule(
            name = "passes_h",
            srcs = [Label(":passes.h.in")],
            outs = ["passes.h"],
            cmd = "sed 's|@FOLDER@|%s|' $< >$@" % native.package_name(),
        )

    # Parsing the graph's many ops would take half of the time of each source that uses them.
    header = precompiled or Label(("//ir/relax" if "//ir/relax" in deps else "//bazel") + ":precompiled")
    native.cc_library(
        name = name,
        srcs = srcs,
        hdrs = hdrs,
        textual_hdrs = ["passes.h.inc"] if passes else [],
        additional_compiler_inputs = [header],
        alwayslink = True,
        copts = _COPTS + ["-include-pch", "$(location %s)" % header],
        visibility = kwargs.pop("visibility", ["//visibility:public"]),
        deps = deps + [Label("//third_party:mlir")],
        **kwargs
    )

def mlir_binary(name, deps):
    """A program that uses MLIR, made of all the files of its folder."""
    mlir_library(name = "main", deps = deps)
    native.cc_binary(name = name, visibility = ["//visibility:public"], deps = [":main"])

def mlir_test(name, srcs, deps = [], **kwargs):
    """A GoogleTest program that uses MLIR."""
    gtest = Label("//third_party:gtest_main")
    mlir_library(name = name + "_cases", testonly = True, srcs = srcs, deps = deps + [gtest])
    native.cc_test(name = name, deps = [name + "_cases"], **kwargs)

def _run_tablegen(src, out, flags, includes = []):
    native.genrule(
        name = out.replace(".", "_"),
        srcs = [src] + includes,
        outs = [out],
        cmd = "{0}/bin/mlir-tblgen -I {1} -I {0}/include {2} $(location {3}) -o $@".format(
            _LLVM,
            Label("//:BUILD").workspace_root or ".",
            flags,
            src,
        ),
    )

# What mlir-tblgen calls each kind of definition, and its flag that selects one dialect's.
_GENERATORS = {
    "attributes": ("attrdef", "-attrdefs-dialect="),
    "dialect": ("dialect", "-dialect="),
    "enums": ("enum", None),
    "interfaces": ("op-interface", None),
    "ops": ("op", None),
    "types": ("typedef", "-typedefs-dialect="),
}

def tablegen(name, src, kinds, dialect = None, includes = []):
    """Generates KIND.h.inc and KIND.cc.inc for each kind of definition in a .td file.

    Args:
      name: A library of the generated files.
      src: The .td file.
      kinds: Keys of `_GENERATORS`.
      dialect: The dialect whose attributes and types are meant.
      includes: The project's .td files that `src` includes.
    """
    outs = []
    for kind in kinds:
        generator, selector = _GENERATORS[kind]
        for suffix, part in [(".h.inc", "decls"), (".cc.inc", "defs")]:
            outs.append(kind + suffix)
            flags = "-gen-%s-%s %s" % (generator, part, selector + dialect if selector else "")
            _run_tablegen(src, outs[-1], flags, includes)
    native.cc_library(name = name, textual_hdrs = outs)
