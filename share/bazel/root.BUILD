# Makes workspace.bzl loadable. The targets are those of tir.BUILD.
