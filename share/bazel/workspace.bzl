"""Makes an installation of tir the repository @tir of another workspace."""

def _installation_impl(ctx):
    here = ctx.path(Label(":workspace.bzl")).realpath.dirname
    ctx.symlink(here.dirname.dirname.dirname.get_child("include", "tir"), "include")
    ctx.symlink("/usr/lib/llvm-22/include", "llvm_include")
    ctx.symlink("/usr/lib/llvm-22/bin/lit", "lit")
    ctx.symlink(here.get_child("defs.bzl"), "defs.bzl")
    ctx.symlink(here.get_child("tir.BUILD"), "BUILD")

tir_installation = repository_rule(implementation = _installation_impl, local = True)
