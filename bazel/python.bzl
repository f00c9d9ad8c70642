"""Tests that run in the project's Python environment."""

def python_test(name, command, tools = [], data = [], env = {}, **kwargs):
    """Runs the interpreter in the root of the test's files.

    Args:
      name: The test.
      command: The interpreter's arguments.
      tools: Programs to put on PATH.
      data: Other files that the test reads or imports.
      env: Environment variables.
      **kwargs: Passed to the test.
    """
    python = Label("@python_env//:python")
    programs = [python] + tools
    native.sh_test(
        name = name,
        srcs = [Label("//bazel:run_python.sh")],
        args = command,
        data = programs + data,
        env = env | {"PROGRAMS": " ".join(["$(rootpath %s)" % program for program in programs])},
        **kwargs
    )

def pytest_test(name, src, tools = [], data = [], **kwargs):
    """Runs a file with pytest. `--test_filter` takes an expression of pytest's `-k`.

    Args:
      name: The test.
      src: The file of test cases.
      tools: Programs to put on PATH.
      data: Other files, among them the modules that `src` imports by their path from the root.
      **kwargs: Passed to the test.
    """
    python_test(
        name = name,
        command = ["$(rootpath %s)" % Label("//bazel:run_pytest.py"), "$(rootpath %s)" % src],
        tools = tools,
        data = [src, Label("//:pyproject.toml"), Label("//bazel:run_pytest.py")] + data,
        **kwargs
    )
