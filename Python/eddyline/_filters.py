"""A function for each filter. Its keywords are the properties in Documentation/Filters.md.

The data is a Grid, or a dataset of VTK, PyVista or xarray, which gets its own kind back. Whatever
has a value for each axis has them in the order x, y, z.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeVar, cast, overload

from ._dispatch import EARTH_RADIUS, each_axis, run
from ._grid import Grid
from ._results import Gridded, Results, Surface, Table

LARGEST = sys.float_info.max
Range = Sequence[float]
Device = Literal["Automatic", "GPU", "CPU"]
IsovalueMode = Literal["Volume Fraction", "Value", "Standard Deviations"]
Coordinates = Literal[
    "Automatic", "Cartesian", "Longitude Latitude", "Axisymmetric About X", "Axisymmetric About Y"
]

if TYPE_CHECKING:
    from typing_extensions import Concatenate, ParamSpec

    _P = ParamSpec("_P")
    _R = TypeVar("_R", covariant=True)

    class _Filter(Protocol[_P, _R]):
        @overload
        def __call__(self, data: Grid, *args: _P.args, **keywords: _P.kwargs) -> _R: ...
        @overload
        def __call__(self, data: object, *args: _P.args, **keywords: _P.kwargs) -> Any: ...


def _keeps_kind(function: Callable[Concatenate[Grid, _P], _R]) -> _Filter[_P, _R]:
    """Tells a type checker that data other than a Grid is welcome too."""
    return function  # type: ignore[return-value]


@_keeps_kind
def gradient(
    data: Grid,
    *,
    scalar_array: str | None = None,
    compute_gradient: bool = True,
    result_array_name: str = "Gradient",
    compute_divergence: bool = False,
    divergence_array_name: str = "Divergence",
    compute_vorticity: bool = False,
    vorticity_array_name: str = "Vorticity",
    compute_q_criterion: bool = False,
    q_criterion_array_name: str = "Q Criterion",
    compute_magnitude: bool = False,
    magnitude_array_name: str = "Gradient Magnitude",
    compute_laplacian: bool = False,
    laplacian_array_name: str = "Laplacian",
    order: int = 2,
    edge_order: int = 2,
    mask_array: str | None = None,
    mask_range: Range = (1, LARGEST),
    invert_mask: bool = False,
    detect_fill_values: bool = True,
    use_fill_value: bool = False,
    fill_value: float = 0,
    coordinates: Coordinates = "Automatic",
    sphere_radius: float = EARTH_RADIUS,
    periodic: bool | str | Sequence[bool] = False,
    periodic_ends_coincide: bool = False,
    join_patches: bool = True,
    device: Device = "Automatic",
    memory_limit: int = 0,
) -> Results:
    """The gradient of an array, and what follows from it.

    Component 3c + d of the gradient is the derivative of component c along axis d of x, y, z.
    """
    return cast("Results", run("EddylineGradient", **locals()))


@_keeps_kind
def vortex(
    data: Grid,
    *,
    velocity: str | None = None,
    velocity_y: str | None = None,
    velocity_z: str | None = None,
    quantities: str | Sequence[str] = ("Vorticity", "Q Criterion"),
    omega_epsilon: float = 0.001,
    gamma_radius: int = 3,
    order: int = 2,
    edge_order: int = 2,
    mask_array: str | None = None,
    mask_range: Range = (1, LARGEST),
    invert_mask: bool = False,
    detect_fill_values: bool = True,
    use_fill_value: bool = False,
    fill_value: float = 0,
    coordinates: Coordinates = "Automatic",
    sphere_radius: float = EARTH_RADIUS,
    periodic: bool | str | Sequence[bool] = False,
    periodic_ends_coincide: bool = False,
    join_patches: bool = True,
    device: Device = "Automatic",
    memory_limit: int = 0,
) -> Results:
    """Vorticity and vortex criteria of a velocity, all in one pass.

    The velocity is a vector, or with `velocity_y` two or three scalars. It is guessed if none is
    named. An unknown quantity gives an error that lists them all.
    """
    return cast("Results", run("EddylineVortex", **locals()))


@_keeps_kind
def vortex_surface(
    data: Grid,
    *,
    velocity: str | None = None,
    velocity_y: str | None = None,
    velocity_z: str | None = None,
    criterion: str = "Q Criterion",
    isovalue_mode: IsovalueMode = "Volume Fraction",
    volume_fraction: float = 0.05,
    standard_deviations: float = 1,
    isovalue: float = 0,
    quantities: str | Sequence[str] = ("Vorticity Magnitude",),
    omega_epsilon: float = 0.001,
    gamma_radius: int = 3,
    pass_arrays: str | Sequence[str] = (),
    compute_normals: bool = True,
    order: int = 2,
    edge_order: int = 2,
    mask_array: str | None = None,
    mask_range: Range = (1, LARGEST),
    invert_mask: bool = False,
    detect_fill_values: bool = True,
    use_fill_value: bool = False,
    fill_value: float = 0,
    coordinates: Coordinates = "Automatic",
    sphere_radius: float = EARTH_RADIUS,
    periodic: bool | str | Sequence[bool] = False,
    periodic_ends_coincide: bool = False,
    join_patches: bool = True,
    device: Device = "Automatic",
    memory_limit: int = 0,
) -> Surface:
    """The isosurface of a vortex criterion, straight from the velocity."""
    return cast("Surface", run("EddylineVortexSurface", **locals()))


@_keeps_kind
def contour(
    data: Grid,
    *,
    contour_by: str | None = None,
    isosurfaces: float | Sequence[float] = (),
    pass_arrays: str | Sequence[str] = (),
    compute_normals: bool = True,
    mask_array: str | None = None,
    mask_range: Range = (1, LARGEST),
    invert_mask: bool = False,
    detect_fill_values: bool = True,
    use_fill_value: bool = False,
    fill_value: float = 0,
    coordinates: Coordinates = "Automatic",
    sphere_radius: float = EARTH_RADIUS,
    periodic: bool | str | Sequence[bool] = False,
    periodic_ends_coincide: bool = False,
    join_patches: bool = True,
    device: Device = "Automatic",
    memory_limit: int = 0,
) -> Surface:
    """The isosurfaces of a scalar."""
    return cast("Surface", run("EddylineContour", **locals()))


@_keeps_kind
def smooth(
    data: Grid,
    *,
    array: str | None = None,
    kernel: Literal["Gaussian", "Box", "Median", "Custom"] = "Gaussian",
    sigma: float | Sequence[float] = 1,
    radius: int | Sequence[int] = 1,
    preserve_slopes: bool = False,
    weights: Sequence[float] = (),
    result_array_name: str = "Smoothed",
    compute_residual: bool = False,
    residual_array_name: str = "Residual",
    mask_array: str | None = None,
    mask_range: Range = (1, LARGEST),
    invert_mask: bool = False,
    detect_fill_values: bool = True,
    use_fill_value: bool = False,
    fill_value: float = 0,
    coordinates: Coordinates = "Automatic",
    sphere_radius: float = EARTH_RADIUS,
    periodic: bool | str | Sequence[bool] = False,
    periodic_ends_coincide: bool = False,
    join_patches: bool = True,
    device: Device = "Automatic",
    memory_limit: int = 0,
) -> Results:
    """An array, smoothed over its valid samples. `sigma` and `radius` count samples."""
    return cast("Results", run("EddylineSmooth", **locals()))


@_keeps_kind
def fill_gaps(
    data: Grid,
    *,
    array: str | None = None,
    gap_array: str | None = None,
    gap_range: Range = (1, LARGEST),
    detect_outliers: bool = False,
    outlier_threshold: float = 2,
    outlier_noise: float = -1,
    maximum_distance: int = 0,
    tolerance: float = 1e-5,
    result_array_name: str = "Filled",
    mask_array: str | None = None,
    mask_range: Range = (1, LARGEST),
    invert_mask: bool = False,
    detect_fill_values: bool = True,
    use_fill_value: bool = False,
    fill_value: float = 0,
    coordinates: Coordinates = "Automatic",
    sphere_radius: float = EARTH_RADIUS,
    periodic: bool | str | Sequence[bool] = False,
    periodic_ends_coincide: bool = False,
    join_patches: bool = True,
    device: Device = "Automatic",
    memory_limit: int = 0,
) -> Results:
    """An array whose NaN and marked samples are replaced by the solution of Laplace's equation."""
    return cast("Results", run("EddylineFillGaps", **locals()))


@_keeps_kind
def calculator(
    data: Grid,
    *,
    expression: str = "",
    time: float = 0,
    order: int = 2,
    edge_order: int = 2,
    mask_array: str | None = None,
    mask_range: Range = (1, LARGEST),
    invert_mask: bool = False,
    detect_fill_values: bool = True,
    use_fill_value: bool = False,
    fill_value: float = 0,
    coordinates: Coordinates = "Automatic",
    sphere_radius: float = EARTH_RADIUS,
    periodic: bool | str | Sequence[bool] = False,
    periodic_ends_coincide: bool = False,
    join_patches: bool = True,
    device: Device = "Automatic",
    memory_limit: int = 0,
) -> Results:
    """Lines of `name = formula`, as Documentation/Calculator.md describes them."""
    return cast("Results", run("EddylineCalculator", **locals()))


@_keeps_kind
def average(
    data: Grid,
    *,
    arrays: str | Sequence[str] = (),
    axes: bool | str | Sequence[bool] = False,
    over_time: bool = False,
    time_range: Range = (-LARGEST, LARGEST),
    weigh_by_interval: bool = False,
    compute_covariances: bool = True,
    keep_grid: bool = False,
    mask_array: str | None = None,
    mask_range: Range = (1, LARGEST),
    invert_mask: bool = False,
    detect_fill_values: bool = True,
    use_fill_value: bool = False,
    fill_value: float = 0,
    coordinates: Coordinates = "Automatic",
    sphere_radius: float = EARTH_RADIUS,
    periodic: bool | str | Sequence[bool] = False,
    periodic_ends_coincide: bool = False,
    join_patches: bool = True,
    device: Device = "Automatic",
    memory_limit: int = 0,
) -> Results:
    """Means and covariances along `axes`, such as "xz", and over time.

    For time, the data is (time, data) pairs, which a generator may give one by one. Along axes the
    results are Gridded, unless they keep the grid.
    """
    axes = each_axis(axes)
    return cast("Results", run("EddylineAverage", **locals()))


@_keeps_kind
def vortex_table(
    data: Grid,
    *,
    velocity: str | None = None,
    velocity_y: str | None = None,
    velocity_z: str | None = None,
    criterion: str = "Q Criterion",
    isovalue_mode: IsovalueMode = "Standard Deviations",
    volume_fraction: float = 0.05,
    standard_deviations: float = 1,
    isovalue: float = 0,
    omega_epsilon: float = 0.001,
    gamma_radius: int = 3,
    minimum_samples: int = 1,
    compute_labels: bool = False,
    order: int = 2,
    edge_order: int = 2,
    mask_array: str | None = None,
    mask_range: Range = (1, LARGEST),
    invert_mask: bool = False,
    detect_fill_values: bool = True,
    use_fill_value: bool = False,
    fill_value: float = 0,
    coordinates: Coordinates = "Automatic",
    sphere_radius: float = EARTH_RADIUS,
    periodic: bool | str | Sequence[bool] = False,
    periodic_ends_coincide: bool = False,
    join_patches: bool = True,
    device: Device = "Automatic",
    memory_limit: int = 0,
) -> Table:
    """A row of measures for each vortex, the largest first.

    With labels, a dataset of VTK or PyVista gives a pair: the table, and the labelled dataset.
    """
    return cast("Table", run("EddylineVortexTable", **locals()))


@_keeps_kind
def ftle(
    data: Grid,
    *,
    velocity: str | None = None,
    velocity_y: str | None = None,
    velocity_z: str | None = None,
    time: float | None = None,
    integration_time: float = 1,
    frozen: bool = False,
    step_size: float = 0,
    refinement: int = 1,
    order: int = 2,
    edge_order: int = 2,
    mask_array: str | None = None,
    mask_range: Range = (1, LARGEST),
    invert_mask: bool = False,
    detect_fill_values: bool = True,
    use_fill_value: bool = False,
    fill_value: float = 0,
    coordinates: Coordinates = "Automatic",
    sphere_radius: float = EARTH_RADIUS,
    periodic: bool | str | Sequence[bool] = False,
    periodic_ends_coincide: bool = False,
    join_patches: bool = True,
    device: Device = "Automatic",
    memory_limit: int = 0,
) -> Gridded:
    """The finite-time Lyapunov exponent, of a steady flow or of (time, data) pairs.

    Particles start at `time`: by default that of the first pair, or backward that of the last.
    """
    return cast("Gridded", run("EddylineFTLE", **locals()))
