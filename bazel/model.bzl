"""Compiles a model into a library for C and C++."""

def _compile_impl(ctx):
    ctx.actions.run(
        executable = ctx.executable.compiler,
        arguments = [ctx.file.src.path, "-o", ctx.outputs.outs[0].path] + ctx.attr.flags +
                    ["--save-parameters=" + out.path for out in ctx.outputs.outs[2:]],
        inputs = [ctx.file.src] + ctx.files.data,
        outputs = ctx.outputs.outs,
        use_default_shell_env = True,
        mnemonic = "TirCompile",
    )

_compile = rule(
    implementation = _compile_impl,
    attrs = {
        # In the execution configuration, Bazel would build the whole compiler a second time.
        "compiler": attr.label(allow_files = True, cfg = "target", executable = True),
        "data": attr.label_list(allow_files = True),
        "flags": attr.string_list(),
        "outs": attr.output_list(),
        "src": attr.label(allow_single_file = True),
    },
)

def tir_model(
        name,
        src,
        target = "cpu -mcpu=baseline",
        flags = [],
        data = [],
        parameters = None,
        compiler = Label("//tools/compile:tir-compile"),
        runtime = Label("//runtime:api"),
        **kwargs):
    """A cc_library whose header NAME.h declares `tir_model_NAME`.

    Args:
      name: The library.
      src: An ONNX model, or IR.
      target: As `--target`. Bazel's caches cannot see what `native` would stand for.
      flags: Further flags of tir-compile.
      data: The files that `src` names.
      parameters: The safetensors file to keep the weights in, if they are not to be embedded.
      compiler: A tir-compile, such as a link to an installed one, which saves building it.
      runtime: The library of the C API.
      **kwargs: Passed to the library.
    """
    _compile(
        name = name + "_compile",
        src = src,
        compiler = compiler,
        data = data,
        flags = ["--target=" + target] + flags,
        outs = [name + ".a", name + ".h"] + ([parameters] if parameters else []),
        testonly = kwargs.get("testonly"),
    )
    native.cc_library(name = name, srcs = [name + ".a"], hdrs = [name + ".h"], deps = [runtime], **kwargs)
