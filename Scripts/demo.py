"""Computes vorticity and Q of a flow and saves a picture: pvpython demo.py FILE PICTURE"""

import json
import re
import sys
from pathlib import Path
from typing import Any

import numpy as np
from paraview import simple

APPENDED = """its arrays are saved as appended data, which Debian's ParaView 5.11 cannot read.
Save it with the data mode Binary, or as .vti or .vtr files, or use another ParaView."""


def has_appended_data(path: Path) -> bool:
    """Also in the files that a tree or a series refers to."""
    with path.open("rb") as file:
        start = file.read(1 << 16).decode(errors="replace")
    parts = (path.parent / name for name in re.findall(r'(?:file|Source)="([^"]+)"', start))
    return 'format="appended"' in start or any(p.is_file() and has_appended_data(p) for p in parts)


def open_foam_case(path: Path) -> Any:
    """The last step as the solver had it: with whole polyhedra, and the values on its boundary."""
    is_decomposed = (path.parent / "processor0").is_dir()
    case = simple.OpenFOAMReader(FileName=str(path), Decomposepolyhedra=0)
    case.CaseType = "Decomposed Case" if is_decomposed else "Reconstructed Case"
    case.UpdatePipelineInformation()
    case.MeshRegions = [
        x for x in case.MeshRegions.Available if x.startswith(("internal", "patch"))
    ]
    last = np.max(np.append(case.TimestepValues, 0))
    return simple.ForceTime(Input=case, ForcedTime=float(last))


def read(path: Path) -> Any:
    if not path.is_file():
        sys.exit(f"There is no file {path}.")
    is_ours = path.suffix.lower() in (".vti", ".vtr", ".pvti", ".pvtr", ".npy")
    try:
        if is_ours:
            source = simple.EddylineReader(FileNames=[str(path)])
        elif path.suffix == ".nc":  # ParaView's choice among its readers is not the one for grids.
            source = simple.NetCDFReader(FileName=[str(path)])
        elif path.suffix.lower() in (".foam", ".openfoam"):
            source = open_foam_case(path)
        else:
            source = simple.OpenDataFile(str(path))
    except RuntimeError:
        source = None
    if source is not None:
        everything = {"SphericalCoordinates": 0, "DefaultNumberOfLevels": 0}
        for name in set(everything) & set(source.ListProperties()):
            setattr(source, name, everything[name])
        source.UpdatePipeline()
    if source is None or source.GetDataInformation().GetNumberOfPoints() == 0:
        if is_ours:
            sys.exit(f"No grid came from {path}.")  # The reader has said why.
        cause = APPENDED if has_appended_data(path) else "check its format and its extension."
        sys.exit(f"ParaView cannot read {path}: {cause}")
    return source


def speed_of(source: Any, names: list[str], cells: bool) -> Any:
    """The source with one more array, Speed."""
    # Unlike Calculator's mag(), the Python Calculator also takes vectors of two components.
    arrays = [f"inputs[0].{'Cell' if cells else 'Point'}Data[{name!r}]" for name in names]
    squares = " + ".join(f"{array} ** 2" for array in arrays)
    return simple.PythonCalculator(
        Input=source,
        ArrayAssociation="Cell Data" if cells else "Point Data",
        ArrayName="Speed",
        Expression=f"sqrt({squares})" if len(arrays) > 1 else f"mag({arrays[0]})",
    )


def draw(source: Any, surface: Any, velocity: list[str], picture: str) -> None:
    """Vortex surfaces of a volume, or their outlines over a plane, coloured by speed."""
    sizes = np.diff(np.reshape(source.GetDataInformation().GetBounds(), (3, 2)))
    view = simple.CreateRenderView(
        ViewSize=[1000, 700],
        OrientationAxesVisibility=0,
        UseColorPaletteForBackground=0,
        Background=[0.04, 0.05, 0.08],
        KeyLightIntensity=0.95,
        FillLightKFRatio=4,
    )
    display = simple.Show(surface, view)
    if sizes.all():
        simple.ColorBy(display, ("POINTS", "Velocity", "Magnitude"))
        simple.GetColorTransferFunction("Velocity").ApplyPreset("Plasma (matplotlib)", True)
        simple.SetProperties(display, Specular=0.6, SpecularPower=40, Ambient=0.08)
        view.CameraPosition, view.CameraViewUp = [0.8, -1.5, 0.8], [0, 0, 1]
    else:
        display.SetScalarColoring(None, 0)
        simple.SetProperties(display, AmbientColor=[0, 0, 0], DiffuseColor=[0, 0, 0], LineWidth=3)
        cells = source.PointData.GetArray(velocity[0]) is None
        display = simple.Show(speed_of(source, velocity, cells), view, Representation="Surface")
        simple.ColorBy(display, ("CELLS" if cells else "POINTS", "Speed"))
        view.CameraPosition = np.ravel(sizes == 0).astype(float).tolist()
        view.CameraViewUp = [0, 0, 1] if sizes[2] else [0, 1, 0]
    display.SetScalarBarVisibility(view, True)
    simple.Render(view)
    view.ResetCamera(True)
    view.CameraViewAngle *= 0.92 if sizes.all() else 1  # That leaves room for the box's corners.
    simple.SaveScreenshot(picture, view)


def main(path: Path, picture: str) -> None:
    source = read(path)
    vortex = simple.EddylineVortex(Input=source)
    vortex.UpdatePipeline()
    vortex.UpdatePropertyInformation()
    report = json.loads(vortex.GetPropertyValue("Report"))
    if not report:
        sys.exit("To choose the arrays yourself, use ./run gui.")  # The filter has said why.

    print(
        f"Vorticity and Q of {', '.join(report['arrays'])} in {path.name}:",
        f"{report['valid_samples']:,} samples",
        f"in {report['milliseconds']:.1f} ms on {', '.join(report['devices'])}.",
    )
    if "why_no_gpu" in report:
        print(report["why_no_gpu"])
    surface = simple.EddylineVortexSurface(Input=source, IsovalueMode="Standard Deviations")
    draw(source, surface, report["arrays"], picture)
    print(f"The picture of Q = {surface.FieldData['Isovalue'].GetRange()[0]:.4g} is {picture}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
