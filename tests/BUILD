exports_files(["lit.cfg.py"])
