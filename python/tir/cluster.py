"""A worker for tir-tune that Ray places on a node of its cluster, and on another if that one dies.

Each `python -m tir.cluster ADDRESS` is one worker, and takes one node's `tir` resource. For
a GPU target it also takes one of the node's GPUs.
"""

import argparse
import contextlib
import itertools
import logging
import shlex
import subprocess
import sys
from typing import Any

import ray

from tir._tools import find_tool

RESOURCE = "tir"
# Then the worker is given up, since the living nodes are taken.
SECONDS_TO_FIND_A_NODE = 30


def workers(count: int, address: str = "auto") -> list[str]:
    """The commands for `tir.tune(workers=...)`."""
    return [shlex.join([sys.executable, "-m", "tir.cluster", address])] * count


def count_gpus(hello: bytes, available: float) -> int:
    """For the target that the tuner's first request names. Ray hides a node's GPUs from an actor
    that asks for none. OpenCL also runs on devices that Ray does not count."""
    kind = hello.split()[3:4]
    return int(kind == [b"cuda"] or (kind == [b"opencl"] and available > 0))


def make_relay() -> type:
    class Relay:
        """Defined here so that Ray sends it whole to nodes that have only tir-run."""

        def __init__(self, command: str) -> None:
            pipe = subprocess.PIPE
            self.worker = subprocess.Popen(command, shell=True, stdin=pipe, stdout=pipe)

        def is_placed(self) -> bool:
            return True

        def ask(self, request: bytes) -> bytes:
            """Empty if the worker has ended."""
            assert self.worker.stdin
            assert self.worker.stdout
            with contextlib.suppress(BrokenPipeError):
                self.worker.stdin.write(request)
                self.worker.stdin.flush()
            return next((line for line in self.worker.stdout if line.startswith(b"tir: ")), b"")

    return Relay


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tir.cluster", description=__doc__)
    parser.add_argument("address", nargs="?", default="auto", help="of Ray's head")
    local = shlex.join(["exec", str(find_tool("tir-run")), "--worker"])
    parser.add_argument("--command", default=local, help="starts the worker on a node")
    parser.add_argument("--wait", type=float, default=SECONDS_TO_FIND_A_NODE, metavar="SECONDS")
    options = parser.parse_args()

    ray.init(options.address, logging_level=logging.ERROR, log_to_driver=False)
    hello = sys.stdin.buffer.readline()
    if not hello:
        return 0
    gpus = count_gpus(hello, ray.cluster_resources().get("GPU", 0))
    wanted = f"a free '{RESOURCE}'" + " and a free GPU" * gpus
    placed = ray.remote(num_cpus=0, num_gpus=gpus, resources={RESOURCE: 1}, max_restarts=-1)
    relay: Any = placed(make_relay()).remote(options.command)
    for request in itertools.chain([hello], sys.stdin.buffer):
        try:
            # The worker limits its own time, so only the wait for a node needs a limit here.
            ray.get(relay.is_placed.options(max_task_retries=-1).remote(), timeout=options.wait)
            reply = ray.get(relay.ask.remote(request))
        except ray.exceptions.RayError as error:
            print(f"tir.cluster: no node with {wanted} answers: {error}", file=sys.stderr)
            return 1
        if not reply:
            return 1
        sys.stdout.buffer.write(reply)
        sys.stdout.flush()
    return 0


if __name__ == "__main__":
    sys.exit(main())
