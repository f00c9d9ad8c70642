exports_files([
    ".clang-tidy",
    "LICENSE",
    "pyproject.toml",
])
