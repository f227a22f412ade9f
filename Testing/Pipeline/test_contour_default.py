"""Which array Eddyline Contour takes when none is chosen."""

import numpy as np
from Support.datasets import image
from Support.filters import contour
from Support.surfaces import points_of

X, Y, _ = np.indices((4, 4, 4), float)
U = np.stack([X, Y, X], -1)


def test_the_first_scalar_that_is_no_mask_stands_in_for_a_vector():
    data = image(velocity=U, fluid=1 + 0 * X, p=X, q=Y)
    data.GetPointData().SetActiveScalars("velocity")
    run = contour(data, MaskArray="fluid", Isosurfaces=[1.5])
    assert run.report["arrays"] == ["p"]
    assert set(points_of(run.output)[:, 0]) == {1.5}


def test_the_active_scalars_come_first():
    data = image(velocity=U, p=X, q=Y)
    data.GetPointData().SetActiveScalars("q")
    assert contour(data, Isosurfaces=[1.5]).report["arrays"] == ["q"]


def test_without_a_scalar_the_error_says_how_to_get_one():
    error = contour(image(velocity=U), Isosurfaces=[1.5], fails=True).errors[0]
    assert "Choose a scalar, or compute one" in error
