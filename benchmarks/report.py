"""Turns the suite's results into the Markdown tables and the chart of docs/performance.md."""

import os
import platform
import re
import statistics
from pathlib import Path

from benchmarks import rows, sides
from benchmarks.measure import Result
from benchmarks.tables import megabytes, print_cells, print_header
from benchmarks.tool import tool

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
            " / ".join(f"{ms:.4g}" for _, ms in times),
            " / ".join(f"{result.operations / ms / 1e6 / peak / count:.0%}" for count, ms in times),
            *(
                " / ".join(
                    f"{x[peer]:.2f}" if peer in x else "fails" for x in result.speeds.values()
                )
                for peer in peers
            ),
        )
    if title in MODEL_GROUPS and len(results) > 1:
        means = [
            statistics.geometric_mean(x.speeds[count][peers[0]] for x in results.values())
            for count in results[first].speeds
        ]
        print_cells(
            "Geometric mean",
            "",
            "",
            " / ".join(f"{x:.2f}" for x in means),
            *[""] * (len(peers) - 1),
        )


def select(results: dict[str, Result], *titles: str) -> dict[str, Result]:
    return {x: results[x] for title in titles for x in rows.GROUPS[title] if x in results}


def print_tables(results: dict[str, Result], peak: float, compilers: bool) -> None:
    for title in rows.GROUPS:
        if group := select(results, title):
            print_group(title, group, peak, compilers)
    if not (models := select(results, *MODEL_GROUPS)):
        return
    print("\n### Costs and errors")
    memory = ["Compiling, MB", "Running, MB", "ONNX Runtime, MB"]
    print_header("Row", "Compiling, s", *memory, "Error")
    for name, result in models.items():
        peaks = [result.peak_bytes[side] for side in ("tir", rows.ONNX_RUNTIME)]
        sizes = map(megabytes, [result.compilation.peak_bytes, *peaks])
        print_cells(name, f"{result.compilation.seconds:.1f}", *sizes, f"{result.error:.0e}")


def draw_chart(results: dict[str, Result], path: Path) -> None:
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
