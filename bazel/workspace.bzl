"""What a WORKSPACE needs in order to build tir, this one or one that uses it."""

load("//third_party/python:environment.bzl", "python_environment", "python_headers")

# buildifier: disable=unnamed-macro
def tir_repositories():
    """Only the compiler and the Python package use these, so the runtime builds without Python."""
    python_environment(
        name = "python_env",
        requirements = Label("//third_party/python:requirements.txt"),
    )
    python_headers(name = "python_headers")
