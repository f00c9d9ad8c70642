workspace(name = "tir")

# Bazel downloads these three rule sets unless the workspace defines them first.
local_repository(
    name = "rules_cc",
    path = "/usr/share/bazel/rules/cc",
)

local_repository(
    name = "bazel_skylib",
    path = "/usr/share/bazel/tools/skylib",
)

local_repository(
    name = "rules_python",
    path = "third_party/rules_python",
)

load("//bazel:workspace.bzl", "tir_repositories")

tir_repositories()
