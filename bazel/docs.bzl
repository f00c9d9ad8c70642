"""Tests that run the commands of a page of the manual."""

load(":python.bzl", "python_test")

def page_test(name, page, data = [], size = "medium", **kwargs):
    """Runs a Markdown page, with tir installed in ~/.local and on PATH, and `python` with NumPy.

    Args:
      name: The test.
      page: The file. tests/docs/page.py says how its blocks are marked.
      data: Files that its commands read, by their path from the root of the repository.
      size: Bazel's size of the test.
      **kwargs: Passed to the test.
    """
    arguments = [Label("//tests/docs:run_page.py"), page, Label("//:distribution")] + data
    python_test(
        name = name,
        command = ["$(rootpaths %s)" % argument for argument in arguments],
        data = arguments + [Label("//tests/docs:page.py")],
        size = size,
        **kwargs
    )
