exports_files([
    "matmul.mlir",
    "schedule.mlir",
])
