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

# A name, the figure as an expression of measured ones, and its bound.
TARGETS = [
    ("Stencil kernel: share of copy bandwidth", "kernel_share", ">=", 0.9),
    ("The same in double", "kernel_double_share", ">=", 0.75),
    ("The same at order 8", "kernel_order8_share", ">=", 0.65),
    ("The same on a 10% shell, counting whole blocks", "kernel_shell_share", ">=", 0.65),
    ("Kernel: Lambda2 over vorticity and Q", "kernel_lambda2_ms / kernel_ms", "<=", 1.5),
    ("Update(), new input, over the bus floor", "update_ms / floor_ms", "<=", 1.2),
    ("vtkGradientFilter over Update()", "vtk_512_ms / update_ms", ">=", 20),
    ("First run in a process, ms", "first_ms", "<=", 800),
    ("Host memory beyond input, results and context, MiB", "host_extra_mib", "<=", 256),
    ("Property change: bytes uploaded", "change_uploaded_bytes", "<=", 0),
    ("Property change over the download alone", "change_ms / download_ms", "<=", 1.15),
    ("512 patches over one image", "patches_512_ms / update_ms", "<=", 1.5),
    ("30,000 patches over 3,000", "patches_30000_ms / patches_3000_ms", "<=", 12),
    ("Shell: uploaded over the input in used blocks", "shell_upload_ratio", "<=", 1.3),
    ("Shell: GPU memory over input and results in used blocks", "shell_memory_ratio", "<=", 1.3),
    ("1024^3 with MemoryLimit 2048 over its bus floor", "limited_ms / limited_floor_ms", "<=", 1.6),
    ("The same: GPU memory, MiB", "limited_mib", "<=", 2048),
    ("Q: time a sample at 1300^3 over 512^3", "q_1300_ns / q_512_ns", "<=", 1.3),
    ("64^3: GPU minus CPU, ms", "small_gpu_ms - small_cpu_ms", "<=", 1),
    ("CPU, 256^3, 2 threads: vtkGradientFilter over ours", "vtk_256_ms / cpu_256_ms", ">=", 15),
    ("CPU, all threads: vtkGradientFilter over ours", "vtk_512_ms / cpu_512_ms", ">=", 10),
    ("1,000 runs: growth of host and pinned memory, MiB", "growth_host_mib", "<=", 16),
    ("1,000 runs: growth of GPU memory, MiB", "growth_device_mib", "<=", 0),
    ("Gradient plus Flying Edges over Vortex Surface", "vtk_surface_ms / surface_ms", ">=", 30),
    ("Surface: host memory beyond the surface, MiB", "surface_host_mib", "<=", 256),
    (
        "Surface: new isovalue or fraction, ms",
        "max(surface_value_ms, surface_fraction_ms)",
        "<=",
        25,
    ),
    ("The same: bytes uploaded", "surface_uploaded_bytes", "<=", 0),
    ("Gaussian Update() over its bus floor", "gaussian_ms / gaussian_floor_ms", "<=", 1.5),
    ("vtkImageGaussianSmooth over that", "vtk_gaussian_ms / gaussian_ms", ">=", 10),
    ("Gaussian kernels: CuPy over ours", "cupy_gaussian_ms / kernel_gaussian_ms", ">=", 1),
    ("Median kernel: CuPy over ours", "cupy_median_ms / kernel_median_ms", ">=", 1),
    ("Fill Gaps: radius 100 over radius 50", "gaps_100_ms / gaps_50_ms", "<=", 12),
    ("2 threads: gaps far apart, ms", "far_gaps_ms", "<=", 1000),
    (
        "2 threads: 1000 blocks in one place, ms",
        "max(pile_different_ms, pile_equal_ms)",
        "<=",
        1000,
    ),
    (
        "2 threads: sigma 8 on scattered patches, ms",
        "max(scattered_200_ms, scattered_400_ms, scattered_4000_ms)",
        "<=",
        1000,
    ),
    (
        "Insert and flush, billion samples a second",
        "min(insert_billions_s, insert_sum_billions_s)",
        ">=",
        5,
    ),
    ("CuPy in and out over a device copy", "in_place_ms / device_copy_ms", "<=", 2.5),
    ("The same: JAX over ours", "jax_ms / in_place_ms", ">=", 1),
    ("Three component arrays over that", "in_place_parts_ms / in_place_ms", "<=", 1.3),
    ("Fortran order over that", "in_place_fortran_ms / in_place_ms", "<=", 1.3),
    ("NumPy in and out over the compiled Update()", "package_ms / compiled_ms", "<=", 1.1),
    ("Python plugin over the compiled one", "plugin_ms / compiled_ms", "<=", 1.1),
    ("The same for 512 patches", "plugin_patches_ms / compiled_patches_ms", "<=", 1.5),
    ("CPU, 256^3, 2 threads: NumPy over ours", "numpy_256_ms / package_256_ms", ">=", 15),
    ("A call on 16^3, ms", "max(tiny_gpu_ms, tiny_cpu_ms)", "<=", 1),
    ("The same on device arrays", "tiny_device_ms", "<=", 0.1),
    (
        "256 planes on the GPU over torch.compile",
        "device_batch_ms / min(torch_batch_slices_ms, torch_batch_gradient_ms)",
        "<=",
        2.5,
    ),
    ("256 planes on the CPU: NumPy over ours", "numpy_batch_ms / cpu_batch_ms", ">=", 1),
    (
        "A year on the CPU: MetPy over ours",
        "min(metpy_year_1_ms, metpy_year_16_ms) / cpu_year_ms",
        ">=",
        10,
    ),
    ("Ten years over one, through dask: time", "dask_3650_ms / dask_365_ms", "<=", 11),
    ("The same: peak memory", "dask_3650_mib / dask_365_mib", "<=", 1.2),
    ("import eddyline beyond NumPy, s", "import_s", "<=", 0.2),
    ("VTK's reader over ours: raw", "vtk_read_raw_ms / read_raw_ms", ">=", 8),
    ("The same: zlib", "vtk_read_zlib_ms / read_zlib_ms", ">=", 10),
    ("The same: base64", "vtk_read_base64_ms / read_base64_ms", ">=", 10),
    ("The same: 64 pieces", "vtk_read_pieces_ms / read_pieces_ms", ">=", 8),
    ("The same: legacy", "vtk_read_legacy_ms / read_legacy_ms", ">=", 8),
    ("File to first frame, stock over ours", "stock_frame_ms / ours_frame_ms", ">=", 20),
    *(
        (
            f"Apply and data information over Update(): {plugin} {job}",
            f"{plugin}_{job}_apply_ms / {plugin}_{job}_update_ms",
            "<=",
            bound,
        )
        for plugin, bound in (("compiled", 1.2), ("python", 1.3))
        for job in ("vortex", "surface", "reader")
    ),
    *(
        (
            f"Periodic Q at order {order}: torch.compile over ours",
            f"min(torch_q{order}_planes_ms, torch_q{order}_tuples_ms) / device_q{order}_ms",
            ">=",
            bound,
        )
        for order, bound in ((2, 1.1), (4, 1.5), (8, 2))
    ),
    *(
        (
            f"Device arrays over a copy: {job}",
            f"device_{job}_ms / device_{job}_copy_ms",
            "<=",
            bound,
        )
        for bound, jobs in {
            2: ["gradient", "laplacian", "channel", "plane"],
            3: ["profile", "curved"],
            4: ["porous", "lambda2", "swirling", "liutex"],
            5: ["omega", "dissipation"],
            6: ["gaussian", "curved_lambda2"],
            12: ["surface", "table"],
        }.items()
        for job in jobs
    ),
    (
        "File to surface, stock over ours: raw",
        "(vtk_read_raw_ms + vtk_surface_ms) / file_surface_raw_ms",
        ">=",
        20,
    ),
    ("The same: zlib", "(vtk_read_zlib_ms + vtk_surface_ms) / file_surface_zlib_ms", ">=", 10),
    ("A step of a series over the upload", "series_step_ms / series_upload_ms", "<=", 2),
    ("Host memory to surface over the upload", "surface_ms / upload_ms", "<=", 1.4),
    ("512 patches over the bus floor", "patches_512_ms / floor_ms", "<=", 1.5),
    ("A porous mask over its bus floor", "porous_ms / porous_floor_ms", "<=", 1.4),
    ("Smooth and then a surface over the surface", "smoothed_ms / unsmoothed_ms", "<=", 1.6),
    ("1024^3, from 5% to 2%, ms", "fraction_1024_ms", "<=", 40),
    ("512^3, from 2% to 30%, ms", "fraction_512_ms", "<=", 30),
    *(
        (f"Share of copy bandwidth: {case}", f"kernel_{case}_share", ">=", 0.7)
        for case in (
            "scalar_gradient",
            "vector_gradient",
            "divergence",
            "liutex",
            "stretched",
            "plane",
        )
    ),
    ("The same between balls", "kernel_balls_share", ">=", 0.6),
    ("Fill Gaps, a ball, over its bus floor", "gaps_50_ms / gaps_floor_ms", "<=", 2.5),
    ("The same for scattered gaps", "scattered_gaps_ms / scattered_floor_ms", "<=", 10),
    ("Median, radius 2 over 1: GPU", "kernel_median_2_ms / kernel_median_ms", "<=", 10),
    ("The same: CPU", "cpu_median_2_ms / cpu_median_1_ms", "<=", 10),
    ("CPU over a copy: 2 threads", "cpu_256_ms / copy_256_ms", "<=", 2),
    ("The same: all threads", "cpu_512_ms / copy_512_ms", "<=", 2),
    ("The same on a curvilinear grid", "curved_cpu_ms / curved_copy_ms", "<=", 3),
    ("A second filter: first run over warm", "second_first_ms / second_warm_ms", "<=", 1.5),
    ("Curvilinear: vtkGradientFilter over the CPU", "vtk_curved_ms / curved_cpu_ms", ">=", 10),
    ("Curvilinear kernel: share of copy bandwidth", "kernel_curved_share", ">=", 0.65),
    ("Curvilinear: a new time step over its bus floor", "curved_ms / curved_floor_ms", "<=", 1.4),
    ("The same: uploaded over the velocity", "curved_uploaded_share", "<=", 1),
    ("1000 curvilinear blocks over 100", "blocks_1000_ms / blocks_100_ms", "<=", 12),
    ("The same with seeking their seams", "blocks_1000_first_ms / blocks_100_first_ms", "<=", 12),
    ("Longitude Latitude over Cartesian", "sphere_ms / flat_ms", "<=", 1.1),
    ("vtkAMRContourFilter over Contour", "vtk_levels_ms / levels_ms", ">=", 20),
    ("The same for a new isovalue", "vtk_levels_value_ms / levels_value_ms", ">=", 20),
    ("Flying Edges over Contour", "vtk_contour_ms / contour_ms", ">=", 3),
    (
        "Octree: a new step over upload plus download",
        "octree_ms / (octree_upload_ms + octree_download_ms)",
        "<=",
        1.3,
    ),
    (
        "The same with the mesh in new arrays",
        "octree_new_arrays_ms / (octree_upload_ms + octree_download_ms)",
        "<=",
        4,
    ),
    ("Octree: vtkGradientFilter over a new step", "vtk_octree_ms / octree_ms", ">=", 40),
    ("The same on the CPU", "vtk_octree_ms / octree_cpu_ms", ">=", 5),
    ("The same for the first run", "vtk_octree_first_ms / octree_first_ms", ">=", 1.5),
    ("Hyper tree grid: VTK over a new step", "vtk_trees_ms / trees_ms", ">=", 500),
    ("The same for the first run", "vtk_trees_ms / trees_first_ms", ">=", 10),
    ("Octree: Vortex Surface over the upload", "octree_surface_ms / octree_upload_ms", "<=", 3),
    ("Octree: bytes kept for a cell, beyond its fields", "octree_kept_bytes", "<=", 24),
    (
        "Octree: ten times the cells",
        "max(octree_ms / octree_small_ms, octree_first_ms / octree_small_first_ms)",
        "<=",
        12,
    ),
    (
        "Hexahedra: a new step over upload plus download",
        "hexahedra_ms / (hexahedra_upload_ms + hexahedra_download_ms)",
        "<=",
        1.3,
    ),
    (
        "The same with the mesh in new arrays",
        "hexahedra_new_arrays_ms / (hexahedra_upload_ms + hexahedra_download_ms)",
        "<=",
        4,
    ),
    ("Hexahedra: vtkGradientFilter over a new step", "vtk_hexahedra_ms / hexahedra_ms", ">=", 40),
    ("The same on the CPU", "vtk_hexahedra_ms / hexahedra_cpu_ms", ">=", 4),
    ("The same for the first run", "vtk_hexahedra_first_ms / hexahedra_first_ms", ">=", 1),
    ("A tenth polyhedra: VTK over a new step", "vtk_polyhedra_ms / polyhedra_ms", ">=", 1000),
    ("The same for the first run", "vtk_polyhedra_first_ms / polyhedra_first_ms", ">=", 20),
    ("Points of tetrahedra: VTK over a new step", "vtk_tetrahedra_ms / tetrahedra_ms", ">=", 100),
    (
        "Hexahedra: Gradient and Contour over Vortex Surface",
        "vtk_hexahedra_surface_ms / hexahedra_surface_ms",
        ">=",
        30,
    ),
    ("Bytes kept for a hexahedron, beyond its fields", "hexahedra_kept_bytes", "<=", 200),
    (
        "Ten times the hexahedra",
        "max(hexahedra_ms / hexahedra_small_ms, hexahedra_first_ms / hexahedra_small_first_ms)",
        "<=",
        12,
    ),
    ("Python Calculator over Calculator", "python_calculator_ms / dissipation_ms", ">=", 100),
    ("The same on the CPU", "python_calculator_ms / dissipation_cpu_ms", ">=", 20),
    ("An edited formula: bytes uploaded", "formula_edit_bytes", "<=", 0),
    ("Q as a formula over the built-in one", "formula_q_ms / built_in_q_ms", "<=", 1.1),
    ("The same: kernels", "kernel_formula_q_ms / kernel_q_ms", "<=", 3),
    ("20 operations: numexpr over our CPU", "numexpr_ms / pointwise_cpu_ms", ">=", 1.5),
    ("The same: share of copy bandwidth", "kernel_pointwise_share", ">=", 0.5),
    ("Average along two axes over the upload", "profile_ms / upload_ms", "<=", 1.3),
    ("Temporal Statistics over Average", "vtk_steps_ms / steps_ms", ">=", 10),
    ("Vortex Table over the upload", "table_ms / upload_ms", "<=", 1.6),
    ("The same for a spiral", "table_spiral_ms / upload_ms", "<=", 4.8),
    ("The same for a million vortices", "table_million_ms / upload_ms", "<=", 4.8),
    ("Gradient, Threshold and Connectivity over ours", "vtk_table_ms / table_256_ms", ">=", 50),
    ("FTLE: Numba over ours", "numba_ms / ftle_ms", ">=", 50),
    ("The same on the CPU", "numba_ms / ftle_cpu_ms", ">=", 1.5),
    ("Gamma2 over its bus floor", "gamma_ms / gamma_floor_ms", "<=", 2),
    ("The outlier test over its bus floor", "outliers_ms / outliers_floor_ms", "<=", 2),
    ("Spectrum over the upload", "spectrum_ms / spectrum_upload_ms", "<=", 2),
    (
        "The same on device arrays: CuPy over ours",
        "cupy_spectrum_ms / spectrum_device_ms",
        ">=",
        1.5,
    ),
    ("The same on the CPU: SciPy over ours", "scipy_spectrum_ms / spectrum_cpu_ms", ">=", 1),
    ("A joint PDF over the upload", "pdf_ms / pdf_upload_ms", "<=", 1.4),
    ("The same on the CPU: NumPy over ours", "numpy_pdf_ms / pdf_cpu_ms", ">=", 20),
    ("No Slip over the mask alone", "walls_gpu_ms / no_walls_gpu_ms", "<=", 1.15),
    *(
        (
            f"A potential: SciPy or PyAMG over our {device}",
            f"min(scipy_potential_ms, pyamg_potential_ms) / {ours}",
            ">=",
            bound,
        )
        for device, ours, bound in (("GPU", "potential_ms", 100), ("CPU", "potential_cpu_ms", 5))
    ),
]
for part in (100, 10, 1):
    TARGETS += [
        (f"Laplacian at {part}%: share of copy bandwidth", f"laplacian_{part}_share", ">=", 0.7),
        (
            "The same: NanoVDB at its best over ours",
            f"min(nanovdb_stencil_{part}_ms, nanovdb_leaves_{part}_ms) / laplacian_{part}_ms",
            ">=",
            1.5,
        ),
        ("The same: topology over one float field", f"topology_{part}_share", "<=", 0.15),
    ]

# Our figure, the peer's, and the share by which the two may differ.
AGREEMENTS = [
    ("surface_triangles", "vtk_triangles", 0.01),
    ("contour_triangles", "vtk_contour_triangles", 0.01),
    ("levels_triangles", "vtk_levels_triangles", 0.1),
    ("ours_triangles", "stock_triangles", 0.01),
    ("ours_drawn_share", "stock_drawn_share", 0.02),
    ("ftle_check", "numba_check", 1e-4),
    ("ftle_cpu_check", "numba_check", 1e-4),
]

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
