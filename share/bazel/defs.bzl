"""Builds and tests plugins against an installation of tir."""

def tir_plugin(name, deps = [], copts = [], **kwargs):
    """A cc_binary for `--plugin`, named as in "libmine.so". Its libraries use @tir//:headers."""
    native.cc_binary(
        name = name,
        copts = ["-std=c++20"] + copts,
        linkshared = True,
        deps = deps + [Label(":headers")],
        **kwargs
    )

def tir_lit_test(name, src, data, **kwargs):
    """Runs lit on `src`. `data` holds lit.cfg.py, and the plugins of this package for %plugins."""
    native.sh_test(
        name = name,
        srcs = [Label(":lit")],
        args = ["--verbose", "--param=plugins=./" + native.package_name(), "$(rootpath %s)" % src],
        data = [src] + data,
        **kwargs
    )
