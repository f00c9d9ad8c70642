"""Usage: faulty_worker.py FAULT FOLDER. Stands between tir-tune and a real worker.

It swaps the code of some candidates, so that they really crash, hang or are wrong.
"""

import subprocess
import sys
from pathlib import Path

fault, folder = sys.argv[1], Path(sys.argv[2])
worker = subprocess.Popen(["tir-run", "--worker"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
print("Welcome to the board", end="", flush=True)
victims, requests = set(), 0

for line in sys.stdin.buffer:
    words = line.split()
    if words[1] == b"time":
        expected, baseline, candidate = words[5:8]
        if fault == "reference" and expected != baseline:
            victims.add(expected)
        elif fault != "reference" and candidate != baseline and int(candidate, 16) % 2:
            victims.add(candidate)
    if fault == "connection" and (requests := requests + 1) == 12:
        sys.exit(255)
    if words[1] == b"put" and words[3] in victims and (folder / "bad.so").exists():
        line = b" ".join([*words[:4], (folder / "bad.so").read_bytes().hex().encode()]) + b"\n"
    worker.stdin.write(line)
    worker.stdin.flush()
    reply = next((x for x in worker.stdout if x.startswith(b"tir: ")), None) or sys.exit(1)
    # Every candidate looks fast, so that it gets as far as the last check.
    if reply.count(b" ") == 5 and reply.startswith(b"tir: ok"):
        fields = reply.split()
        fields[4] = b"%g" % (float(fields[2]) / 2)
        reply = b" ".join(fields) + b"\n"
    sys.stdout.buffer.write(b"\r\n" + reply.replace(b"\n", b"\r\n"))
    sys.stdout.flush()
