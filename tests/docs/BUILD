load("//bazel:docs.bzl", "page_test")
load("//bazel:python.bzl", "pytest_test")

exports_files([
    "page.py",
    "run_page.py",
])

pytest_test(
    name = "page_test",
    size = "small",
    src = "page_test.py",
    data = ["page.py"],
)

page_test(
    name = "pass_tutorial_test",
    page = "//:docs/tutorials/pass.md",
)
