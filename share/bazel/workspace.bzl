"""Makes an installation of tir the repository @tir of another workspace."""

def _installation_impl(ctx):
    here = ctx.path(Label(":workspace.bzl")).realpath.dirname
    ctx.symlink(here.dirname.dirname.dirname.get_child("include", "tir"), "include")
    ctx.symlink("/usr/lib/llvm-22/include", "llvm_include")
    ctx.symlink("/usr/lib/llvm-22/bin/lit", "lit")
    ctx.symlink(here.get_child("defs.bzl"), "defs.bzl")
    ctx.symlink(here.get_child("tir.BUILD"), "BUILD")

tir_installation = repository_rule(implementation = _installation_impl, local = True)

def _native_python_impl(ctx):
    names = ["py_binary", "py_library", "py_test"]
    ctx.file("python/BUILD")
    ctx.file("python/defs.bzl", "".join(["%s = native.%s\n" % (name, name) for name in names]))

_native_python = repository_rule(implementation = _native_python_impl)

# buildifier: disable=unnamed-macro
def local_rule_sets():
    """Defines the rule sets that Bazel would download, with Debian's bazel-rules-cc and bazel-skylib."""
    native.local_repository(name = "rules_cc", path = "/usr/share/bazel/rules/cc")
    native.local_repository(name = "bazel_skylib", path = "/usr/share/bazel/tools/skylib")
    _native_python(name = "rules_python")
