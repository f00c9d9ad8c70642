"""A small kernel, and the records of tuning it."""

import json
import subprocess

PRODUCT = """
relax.func @main(%a: tensor<[33, 70], f32>, %b: tensor<[70, 90], f32>) -> tensor<[33, 90], f32> {
  %c = relax.matmul %a, %b : tensor<[33, 70], f32>, tensor<[70, 90], f32>
  relax.return %c : tensor<[33, 90], f32>
}"""


def start(folder, *flags, **options):
    (folder / "model.mlir").write_text(PRODUCT)
    command = ["tir-tune", folder / "model.mlir", f"--db={folder}/db.jsonl", *flags]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, **options)


def tune(folder, *flags, status=0, **options):
    """Returns its messages."""
    tuner = start(folder, *flags, **options)
    _, messages = tuner.communicate()
    assert tuner.returncode == status, messages
    return messages


def records(folder, *statuses):
    path = folder / "db.jsonl"
    text = path.read_text() if path.exists() else ""
    whole = [json.loads(line) for line in text.split("\n")[:-1]]
    return [record for record in whole if not statuses or record["status"] in statuses]
