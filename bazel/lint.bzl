"""Runs clang-tidy as an action for each source file, so that Bazel caches the verdicts."""

# Warnings are left to the compiler.
_FLAGS = ["-w", "-fno-caret-diagnostics"]

def _check(ctx, target, source, arguments):
    verdict = ctx.actions.declare_file("_tidy/%s/%s.ok" % (target.label.name, source.short_path))
    libraries = [target] + getattr(ctx.rule.attr, "implementation_deps", [])
    precompiled = getattr(ctx.rule.files, "additional_compiler_inputs", [])
    options = ["--config-file=" + ctx.file._config.path, "--load=" + ctx.file._scope.path]
    ctx.actions.run_shell(
        command = 'verdict=$1; shift; clang-tidy-22 --quiet "$@" && touch "$verdict"',
        arguments = [verdict.path] + options + [source.path, "--"] + arguments + _FLAGS,
        inputs = depset(
            [source, ctx.file._config, ctx.file._scope] + precompiled,
            transitive = [library[CcInfo].compilation_context.headers for library in libraries],
        ),
        outputs = [verdict],
        use_default_shell_env = True,
        mnemonic = "ClangTidy",
        progress_message = "Linting " + source.short_path,
    )
    return verdict

def _clang_tidy_impl(target, ctx):
    if CcInfo not in target or "no-lint" in ctx.rule.attr.tags:
        return []
    written = {file.path: file for file in getattr(ctx.rule.files, "srcs", []) if file.is_source}
    verdicts = []

    # The flags are those of the real compilation, so the two cannot drift apart.
    for action in target.actions:
        if action.mnemonic != "CppCompile":
            continue
        arguments = action.argv[1:]
        source = written.pop(arguments[arguments.index("-c") + 1], None)
        if source:
            verdicts.append(_check(ctx, target, source, arguments))
    return [OutputGroupInfo(clang_tidy = depset(verdicts))]

clang_tidy = aspect(
    implementation = _clang_tidy_impl,
    attrs = {
        "_config": attr.label(default = "//:.clang-tidy", allow_single_file = True),
        "_scope": attr.label(default = "//bazel:lint_scope.so", allow_single_file = True),
    },
)
