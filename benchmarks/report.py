"""Turns the suite's results into the Markdown tables and the chart of docs/performance.md."""

import os
import platform
import re
import statistics
from collections.abc import Callable
from pathlib import Path

from benchmarks import rows, sides
from benchmarks.measure import Result
from benchmarks.tables import megabytes, print_cells, print_header
from benchmarks.tool import tool

# For each row, a result at each of its sizes. A row that tir refuses has none.
Results = dict[str, list[Result]]

MODEL_GROUPS = ["Models", "Further models", "Quantised models"]


def measure_peak(folder: Path) -> float:
    source = Path(__file__).with_name("peak.c")
    if not (folder / "peak").exists():
        tool("cc", "-O2", "-march=native", "-ffp-contract=fast", source, "-o", folder / "peak")
    return float(tool(folder / "peak").stdout)


def print_setting(target: str, peak: float, compilers: bool) -> None:
    processor = re.search(r"model name\s*: (.*)", cpuinfo := Path("/proc/cpuinfo").read_text())
    features = [x for x in ("avx2", "avx512f", "avx512_vnni", "asimd") if x in cpuinfo.split()]
    described = tool("tir-opt", rows.SCHEDULED / "matmul.mlir", f"--tir-set-target=target={target}")
    features = re.findall(r"-mcpu=([\w.-]+)", described.stdout)[:1] + features
    print(
        f"{processor[1] if processor else platform.machine()} ({', '.join(features)}), "
        f"{len(os.sched_getaffinity(0))} cores with a peak of {peak:.0f} GFLOP/s each, "
        f"`--target={target}`."
    )
    ours = tool("tir-compile", "--version").stdout.splitlines()[0]
    print("; ".join([ours, *sides.get_versions(compilers)]) + ".")


def format_times(result: Result) -> str:
    return " / ".join(f"{ms:.4g}" for ms in result.milliseconds.values())


def format_speeds(result: Result, peer: str) -> str:
    return " / ".join(f"{x[peer]:.2f}" if peer in x else "fails" for x in result.speeds.values())


def format_means(results: list[Result], peer: str, mean: Callable[[list[float]], float]) -> str:
    speeds = [[x.speeds[count][peer] for x in results] for count in results[0].speeds]
    return " / ".join(f"{mean(x):.2f}" for x in speeds)


def print_group(title: str, results: dict[str, Result], peak: float, compilers: bool) -> None:
    """Each cell has a figure for each number of threads."""
    first = next(iter(results))
    peers = [x for x in rows.ROWS[first].peers if compilers or x not in (rows.TVM, rows.IREE)]
    print(f"\n### {title}")
    print_header("Row", "tir, ms", "Share of peak", *peers)
    for name, result in results.items():
        times = result.milliseconds.items()
        print_cells(
            name,
            format_times(result),
            " / ".join(f"{result.operations / ms / 1e6 / peak / count:.0%}" for count, ms in times),
            *(format_speeds(result, peer) for peer in peers),
        )
    if title in MODEL_GROUPS and len(results) > 1:
        means = format_means(list(results.values()), peers[0], statistics.geometric_mean)
        print_cells("Geometric mean", "", "", means, *[""] * (len(peers) - 1))


def print_shipped(results: Results) -> None:
    peers = rows.Shipped.peers
    print(f"\n### {rows.SHIPPED}")
    print_header("Row", "Sizes", "tir, ms", *peers, "Compiling, s", "Over fixed sizes", "Error")
    for name, sizes in results.items():
        if not sizes:
            print_cells(name, "", "refused", *[""] * (len(peers) + 3))
        for result in sizes:
            assert result.fixed_compilation
            print_cells(
                name,
                ", ".join(flag.removeprefix("--dim=") for flag in result.fixed_flags),
                format_times(result),
                *(format_speeds(result, peer) for peer in peers),
                f"{result.compilation.seconds:.1f}",
                f"{result.compilation.seconds / result.fixed_compilation.seconds:.2f}",
                f"{result.error:.0e}",
            )
    if timed := [result for sizes in results.values() for result in sizes]:
        for title, mean in ("Geometric mean", statistics.geometric_mean), ("Worst", min):
            print_cells(title, "", "", *(format_means(timed, x, mean) for x in peers), "", "", "")


def select(results: Results, *titles: str) -> dict[str, Result]:
    """Of groups whose rows have one size."""
    return {x: results[x][0] for title in titles for x in rows.GROUPS[title] if x in results}


def print_tables(results: Results, peak: float, compilers: bool) -> None:
    for title, group in rows.GROUPS.items():
        if not (names := [name for name in group if name in results]):
            continue
        if title == rows.SHIPPED:
            print_shipped({name: results[name] for name in names})
        else:
            print_group(title, select(results, title), peak, compilers)
    if not (models := select(results, *MODEL_GROUPS)):
        return
    print("\n### Costs and errors")
    print_header("Row", "Running, MB", "ONNX Runtime, MB", "Error")
    for name, result in models.items():
        peaks = [result.peak_bytes[side] for side in ("tir", rows.ONNX_RUNTIME)]
        print_cells(name, *map(megabytes, peaks), f"{result.error:.0e}")


def draw_chart(results: Results, path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    models = select(results, *MODEL_GROUPS)
    counts = list(next(iter(models.values())).speeds)
    figure = Figure(figsize=(8, 1 + 0.35 * len(models)), layout="constrained")
    axes = figure.subplots()
    height = 0.8 / len(counts)
    for position, count in enumerate(counts):
        places = [row - 0.4 + (position + 0.5) * height for row in range(len(models))]
        speeds = [result.speeds[count][rows.ONNX_RUNTIME] for result in models.values()]
        bars = axes.barh(places, speeds, height, label=f"{count} thread{'s' * (count > 1)}")
        axes.bar_label(bars, fmt="%.2f", padding=2, fontsize=8)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_yticks(range(len(models)), list(models))
    axes.invert_yaxis()
    axes.set_xlabel("ONNX Runtime's time over tir's")
    figure.legend(loc="outside upper right", ncols=len(counts), frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "tir"}):
        figure.savefig(path, metadata={"Date": None})
