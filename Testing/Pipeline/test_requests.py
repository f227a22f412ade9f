"""Whatever part is asked for downstream, it has the values of the whole."""

import numpy as np
import pytest
from Support.datasets import amr, corner, group, image, leaves, tiles, to_vtk, values_of
from Support.filters import assert_same, fill_gaps, gradient, smooth, surface
from Support.surfaces import blobs
from vtkmodules.util.vtkAlgorithm import VTKPythonAlgorithmBase
from vtkmodules.vtkCommonCore import vtkInformation
from vtkmodules.vtkCommonDataModel import vtkMultiBlockDataSet
from vtkmodules.vtkCommonExecutionModel import vtkCompositeDataPipeline as Pipeline
from vtkmodules.vtkFiltersCore import vtkPointDataToCellData
from vtkmodules.vtkImagingCore import vtkRTAnalyticSource

CASES = [
    (gradient, "Gradient", {}),
    (gradient, "Laplacian", {"ComputeLaplacian": True, "Order": 8, "EdgeOrder": 8}),
    (gradient, "Gradient", {"Periodic": (1, 1, 1)}),
    (smooth, "Smoothed", {"Sigma": (0.5, 1, 2)}),
    (smooth, "Smoothed", {"Kernel": 2, "Radius": (2, 0, 1)}),
    (fill_gaps, "Filled", {"GapArray": "RTData", "GapRange": (200, 999)}),
]


def box_of(part, whole, cells=False):
    first = np.reshape(whole.GetExtent(), (3, 2))[:, :1]
    return tuple(slice(a, b + (not cells)) for a, b in np.reshape(part.GetExtent(), (3, 2)) - first)


@pytest.mark.parametrize(("apply", "name", "properties"), CASES)
@pytest.mark.parametrize(
    ("pieces", "ghosts", "cells"), [(2, 0, False), (5, 2, False), (3, 1, True)]
)
def test_streamed_pieces_have_no_false_edges(
    device, apply, name, properties, pieces, ghosts, cells
):
    def run():
        source = vtkRTAnalyticSource()
        converter = vtkPointDataToCellData()
        converter.SetInputConnection(source.GetOutputPort())
        return apply(converter if cells else source, Device=device, **properties)

    whole, streamed = run(), run()
    owners = np.zeros((20, 20, 20), int)
    for piece in range(pieces):
        streamed.filter.UpdatePiece(piece, pieces, ghosts)
        assert_same(streamed[name], whole[name][box_of(streamed.output, whole.output, cells)])
        marks = streamed.output.GetCellGhostArray()
        own = np.array(marks) == 0 if marks else np.ones(streamed.output.GetNumberOfCells(), bool)
        part = owners[box_of(streamed.output, whole.output, True)]
        part += own.reshape(part.shape[::-1]).T
    assert (owners == 1).all()
    streamed.filter.UpdatePiece(0, 1, 0)
    streamed.filter.UpdateWholeExtent()
    assert_same(streamed[name], whole[name])


def test_a_piece_reads_only_what_its_stencil_reaches():
    source = vtkRTAnalyticSource()
    source.SetWholeExtent(0, 9, 0, 9, 0, 200)
    run = smooth(image(f=np.ones((2, 2, 2))), Kernel=1, Radius=(1, 1, 3))
    run.filter.SetInputConnection(source.GetOutputPort())
    run.filter.UpdatePiece(1, 4, 0)
    assert run.output.GetExtent() == (0, 9, 0, 9, 50, 100)
    assert source.GetOutput().GetExtent() == (0, 9, 0, 9, 47, 103)


class Blocks(VTKPythonAlgorithmBase):
    """Gives only the blocks that are asked for, by number or by piece, as readers do."""

    def __init__(self, u):
        super().__init__(nInputPorts=0, outputType="vtkMultiBlockDataSet")
        self.boxes = tiles(u.shape[:3], 8)
        self.blocks = [image(start=corner(box), u=u[box]) for box in self.boxes]

    def RequestInformation(self, request, inputs, outputs):
        info = outputs.GetInformationObject(0)
        info.Set(self.CAN_HANDLE_PIECE_REQUEST(), 1)
        info.Set(Pipeline.COMPOSITE_DATA_META_DATA(), group(*[None] * len(self.blocks)))
        return 1

    def RequestData(self, request, inputs, outputs):
        info, key = outputs.GetInformationObject(0), Pipeline.UPDATE_COMPOSITE_INDICES()
        piece = info.Get(Pipeline.UPDATE_PIECE_NUMBER())
        wanted = range(piece, len(self.blocks), info.Get(Pipeline.UPDATE_NUMBER_OF_PIECES()))
        for n in [info.Get(key, i) for i in range(info.Length(key))] or wanted:
            vtkMultiBlockDataSet.GetData(info).SetBlock(n, self.blocks[n])
        return 1


def test_some_blocks_of_a_tree_keep_their_neighbours(device):
    u = blobs((16, 16, 16), 0)
    whole, source = gradient(image(u=u), Device=device)["Gradient"], Blocks(u)
    run, request = gradient(source, Device=device), vtkInformation()
    request.Set(Pipeline.LOAD_REQUESTED_BLOCKS(), 1)
    request.Set(Pipeline.UPDATE_COMPOSITE_INDICES(), [5], 1)
    source.Modified()
    run.filter.Update(request)
    assert_same(values_of(run.output.GetBlock(5), "Gradient"), whole[source.boxes[5]])

    run, streamed = gradient(source, Device=device), []
    for piece in range(3):
        run.filter.UpdatePiece(piece, 3, 0)
        streamed += [values_of(leaf, "Gradient") for leaf in leaves(run.output)]
    assert len(streamed) == len(source.boxes)
    for box, values in zip(source.boxes, streamed):
        assert_same(values, whole[box])


def test_a_streamed_piece_keeps_the_field_data_of_inner_nodes():
    inner = group(*(image(origin=(9 * n, 0, 0), f=np.ones((4, 4, 4))) for n in range(2)))
    inner.GetFieldData().AddArray(to_vtk(np.ones((1, 1, 1)), "time"))
    run = gradient(group(inner))
    run.filter.UpdatePiece(1, 2, 0)
    assert [leaf.GetOrigin()[0] for leaf in leaves(run.output)] == [9]
    assert run.output.GetBlock(0).GetFieldData().HasArray("time")


def test_each_block_of_amr_is_in_one_piece():
    grids = [image(origin=(3 * n, 0, 0), f=np.ones((4, 4, 4))) for n in range(4)]
    run, origins = gradient(amr(grids)), []
    for piece in range(2):
        run.filter.UpdatePiece(piece, 2, 0)
        origins.append([leaf.GetOrigin()[0] for leaf in leaves(run.output)])
    assert origins == [[0, 3], [6, 9]]


def test_the_pieces_of_a_surface_add_up_to_the_whole(device):
    u = blobs((16, 16, 16), 0)
    run, cells = surface(Blocks(u), Device=device), 0
    for piece in range(3):
        run.filter.UpdatePiece(piece, 3, 0)
        cells += run.output.GetNumberOfCells()
    assert cells == surface(image(u=u), Device=device).output.GetNumberOfCells() > 0
