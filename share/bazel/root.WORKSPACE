workspace(name = "tir_workspace")
