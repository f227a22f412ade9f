"""The ranks of a VTK controller, for the engine."""

from __future__ import annotations

import ctypes
from typing import Any

from vtkmodules.vtkCommonCore import vtkUnsignedCharArray

from .. import _library as lib
from .results import pointer

_HALO_TAG = 0xEDD1


def count_ranks(controller: Any) -> int:
    return max(int(controller.GetNumberOfProcesses()), 1) if controller else 1


def _bytes_at(address: int, size: int) -> Any:
    array = vtkUnsignedCharArray()
    if size:
        array.SetVoidArray(pointer(address), size, 1)
    return array


def _receive(address: int, size: int, receive: Any) -> None:
    """VTK leaves an array of the right size where it is, but does not promise to."""
    array = _bytes_at(address, size)
    receive(array)
    if (there := ctypes.addressof(ctypes.c_char.from_buffer(array))) != address:
        ctypes.memmove(address, there, size)


def ranks_of(controller: Any) -> lib.Ranks:
    rank, count = controller.GetLocalProcessId(), count_ranks(controller)

    def all_gather(_user: int, mine: int, everyone: int, sizes: Any) -> None:
        gather = controller.AllGather if len(set(sizes[:count])) == 1 else controller.AllGatherV
        own = _bytes_at(mine, sizes[rank])
        _receive(everyone, sum(sizes[:count]), lambda array: gather(own, array))

    def swap(_user: int, peer: int, out: int, out_size: int, into: int, in_size: int) -> None:
        for sends in (rank < peer, rank > peer):  # Both calls block, so the lower rank sends first.
            if sends and out_size:
                controller.Send(_bytes_at(out, out_size), peer, _HALO_TAG)
            elif not sends and in_size:
                _receive(into, in_size, lambda array: controller.Receive(array, peer, _HALO_TAG))

    return lib.Ranks(rank, count, lib.AllGather(all_gather), lib.Swap(swap))
