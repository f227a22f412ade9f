"""The ranks of a VTK controller, for the engine."""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Callable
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


def _receive(address: int, size: int, receive: Callable[[Any], object]) -> int:
    """Receives bytes at `address`. VTK fills an array in place, but does not promise to."""
    array = _bytes_at(address, size)
    if not receive(array) or array.GetNumberOfValues() != size:
        return 0
    if (there := ctypes.addressof(ctypes.c_char.from_buffer(array))) != address:
        ctypes.memmove(address, there, size)
    return 1


def connect(call: lib.Call, controller: Any) -> None:
    """Makes the call collective over all the controller's ranks."""
    rank, count = controller.GetLocalProcessId(), count_ranks(controller)
    weak_call = weakref.proxy(call)  # The call holds the functions below.

    def all_gather(mine: int, everyone: int, sizes: Any) -> int:
        gather = controller.AllGather if len(set(sizes[:count])) == 1 else controller.AllGatherV
        own = _bytes_at(mine, sizes[rank])
        return _receive(everyone, sum(sizes[:count]), lambda array: gather(own, array))

    def swap(peer: int, out: int, out_size: int, into: int, in_size: int) -> int:
        def send() -> int:
            return not out_size or int(controller.Send(_bytes_at(out, out_size), peer, _HALO_TAG))

        def receive() -> int:
            return not in_size or _receive(
                into, in_size, lambda array: controller.Receive(array, peer, _HALO_TAG)
            )

        # Both calls block, so the lower rank sends first.
        return send() and receive() if rank < peer else receive() and send()

    def checked(transport: Callable[..., int]) -> Callable[..., None]:
        def function(_user: int, *arguments: Any) -> None:
            worked = 0
            try:
                worked = transport(*arguments)
            finally:
                if not worked:
                    weak_call.failure = b"The controller failed."

        return function

    functions = lib.AllGather(checked(all_gather)), lib.Swap(checked(swap))
    call.ranks = ctypes.pointer(lib.Ranks(rank, count, *functions))
