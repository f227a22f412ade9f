"""Runs the benchmarks, and compares each figure with its target: a table, JSON and a chart.

A missed target is only printed. It fails if a case does not finish, or if a result is wrong.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from targets import AGREEMENTS, TARGETS

CHART = {
    "vtkGradientFilter": "vtk_512_ms",
    "Eddyline, CPU": "cpu_512_ms",
    "Eddyline, GPU": "update_ms",
    "Bus floor": "floor_ms",
}


def commands(programs, peer, metpy, folder):
    updates = programs / "bench-updates"
    cases = ["first", "memory", "image", "patches", "shell", "limited", "huge", "many", "cpu512"]
    cases += ["surface", "gaussian", "gaps", "porous", "fractions", "chain", "medians"]
    cases += ["curved", "curvedcpu", "blocks", "sphere", "contour", "octree", "octreecpu", "trees"]
    cases += ["hexahedra", "hexahedracpu", "cells"]
    cases += ["formulas", "averages", "tables", "particles", "planes"]
    peers = ["512", "surface", "gaussian", "curved", "contour", "levels", "steps", "regions"]
    peers += ["octree", "trees", "hexahedra", "polyhedra", "tetrahedra"]
    cores = str(len(os.sched_getaffinity(0)))
    here = Path(__file__).parent
    paths = [programs.parent / "lib" / "python", here, here.parent, os.environ.get("PYTHONPATH")]
    package = "PYTHONPATH=" + ":".join(str(path) for path in paths if path)
    picture = ["pvpython", here / "to_picture.py", folder]
    on_screen = ["xvfb-run", "-a", "-s", "-screen 0 1280x1024x24", *picture]
    plugin = Path(folder) / "plugin"
    return {
        **{case: [updates, case] for case in cases},
        **{case: ["env", "OMP_NUM_THREADS=2", updates, case] for case in ("cpu256", "extremes")},
        "kernels": [programs / "bench-kernels"],
        "warped": [programs / "bench-kernels", "warped"],
        "pointwise": [programs / "bench-kernels", "formulas"],
        "cpupeers": [sys.executable, here / "cpu_peers.py"],
        "calculator": ["pvpython", here / "python_calculator.py"],
        "grid": [programs / "bench-grid"],
        **{f"vtk{case}": [peer, case, cores] for case in peers},
        "vtk256": [peer, "256", "2"],
        "write": [sys.executable, here / "write_files.py", folder],
        "files": [f"EDDYLINE_FILES={folder}", updates, "files"],
        "vtkfiles": [f"EDDYLINE_FILES={folder}", peer, "files", cores],
        "information": [*picture, "compiled"],
        "writeplugin": [package, sys.executable, "-m", "eddyline", "paraview", plugin],
        "plugin": [f"{package}:{plugin}", f"PV_PLUGIN_PATH={plugin}/xml", *picture, "python"],
        "frame": [*on_screen, "ours"],
        "stockframe": [*on_screen, "stock"],
        "device": [package, sys.executable, here / "device_jobs.py"],
        "arrays": [sys.executable, here / "array_peers.py"],
        "cupy": [package, sys.executable, here / "device_arrays.py"],
        **{
            f"{case}batch": [package, sys.executable, here / "batches.py", case]
            for case in ("torch", "numpy")
        },
        **{
            f"year{case}": [package, metpy, here / "batches.py", case]
            for case in ("metpy", "365", "3650")
        },
        **{
            case: [package, sys.executable, here / "papers.py", case]
            for case in ("spectrum", "pdf", "walls", "potential", "pyamg")
        },
        "fronts": [package, "pvpython", here / "front_ends.py", "gpu"],
        "numpy256": [package, "OMP_NUM_THREADS=2", "pvpython", here / "front_ends.py", "cpu"],
    }


def measure(chosen):
    figures, notes, failed = {}, {}, []
    for case, command in chosen.items():
        done = subprocess.run(["env", *command], stdout=subprocess.PIPE, text=True)
        if done.returncode != 0:  # Its figures may be those of wrong results.
            failed.append(case)
            continue
        for kind, name, value in re.findall(r"^(figure|note) (\S+) (.*)", done.stdout, re.M):
            if kind == "figure":
                figures[name] = float(value)
            else:
                notes[name] = value
    return figures, notes, failed


def judge(figures):
    for name, expression, relation, bound in TARGETS:
        try:
            value = eval(expression, {}, figures)
        except NameError:
            value, verdict = None, "not measured"
        else:
            verdict = (
                "met" if (value >= bound if relation == ">=" else value <= bound) else "missed"
            )
        yield {"name": name, "value": value, "target": f"{relation} {bound}", "verdict": verdict}


def disagreements(figures):
    for ours, theirs, share in AGREEMENTS:
        if {ours, theirs} <= set(figures) and not abs(figures[ours] / figures[theirs] - 1) <= share:
            yield f"{ours} is {figures[ours]:.8g}, but {theirs} is {figures[theirs]:.8g}."


def draw(figures, path):
    from matplotlib import pyplot

    pyplot.rcParams["svg.fonttype"] = "none"
    figure, axes = pyplot.subplots(figsize=(7, 2.2), layout="constrained")
    bars = axes.barh(list(CHART)[::-1], [figures[key] for key in CHART.values()][::-1])
    axes.bar_label(bars, fmt=" %.0f ms")
    axes.set(title="512³ float velocity to vorticity and Q, host memory to host memory", xticks=[])
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path("build/bin"))
    parser.add_argument("--peer", type=Path, default=Path("build-peer/bench-peer"))
    parser.add_argument("--metpy", default=sys.executable, help="a Python with MetPy and dask")
    parser.add_argument("--output", type=Path, default=Path("build"))
    parser.add_argument("cases", nargs="*", help="all by default; `write` comes before the files")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        known = commands(arguments.programs, arguments.peer, arguments.metpy, folder)
        figures, notes, failed = measure({case: known[case] for case in arguments.cases or known})

    rows = list(judge(figures))
    if arguments.cases and not failed:  # The other targets were not asked for.
        rows = [row for row in rows if row["value"] is not None]
    print(
        ", ".join(f"{name} {value:.4g}" for name, value in figures.items()),
        *notes.values(),
        sep="\n",
    )
    print("\n| Figure | Measured | Target | |\n|---|---|---|---|")
    for row in rows:
        value = "" if row["value"] is None else f"{row['value']:.3g}"
        print(f"| {row['name']} | {value} | {row['target']} | {row['verdict']} |")
    report = {"figures": figures, "notes": notes, "targets": rows, "failed": failed}
    (arguments.output / "benchmark.json").write_text(json.dumps(report, indent=2))
    if set(CHART.values()) <= set(figures):
        draw(figures, arguments.output / "benchmark.svg")
    if failed:
        return f"These did not finish: {', '.join(failed)}"
    missed = [row["name"] for row in rows if row["verdict"] == "missed"]
    print(f"\nMissed {len(missed)} of {len(rows)} targets.", *missed, sep="\n- ")
    return "\n".join(disagreements(figures)) or 0


if __name__ == "__main__":
    sys.exit(main())
