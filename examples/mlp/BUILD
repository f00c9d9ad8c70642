exports_files(["mlp.mlir"])
