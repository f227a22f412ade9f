"""The ranks of an mpi4py communicator, for the engine."""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Callable
from typing import Any

from mpi4py import MPI

from . import _library as lib
from ._call import Error


def _bytes_at(address: int | None, size: int) -> Any:
    return (ctypes.c_char * size).from_address(address) if address else bytearray()


class Ranks:
    """A context for one call. A rank that fails before the engine runs tells the others."""

    def __init__(self, comm: Any) -> None:
        if not isinstance(comm, MPI.Intracomm):
            raise TypeError("comm is no communicator. Give one such as mpi4py.MPI.COMM_WORLD.")
        self.comm, self._has_agreed = comm.Dup(), False  # The caller's messages stay apart.

    def __enter__(self) -> Ranks:
        return self

    def __exit__(self, _kind: Any, error: BaseException | None, _traceback: Any) -> None:
        if error is not None and not self._has_agreed:
            self.comm.allgather((str(error), None))
        self.comm.Free()

    def agree(self, mine: Any) -> list[Any]:
        """Collective, before the first run. Every rank's value, unless one has failed."""
        self._has_agreed = True
        everyone = self.comm.allgather((None, mine))
        for rank, (failure, _) in enumerate(everyone):
            if failure is not None:
                raise Error(f"Rank {rank} failed. {failure}")
        return [value for _, value in everyone]

    def connect(self, call: lib.Call) -> None:
        """Makes the call collective."""
        if not self._has_agreed:
            self.agree(None)
        comm, weak_call = self.comm, weakref.proxy(call)  # The call holds the functions below.

        def all_gather(mine: int, everyone: int, sizes: Any) -> None:
            counts = sizes[: comm.size]
            own, whole = _bytes_at(mine, counts[comm.rank]), _bytes_at(everyone, sum(counts))
            comm.Allgatherv([own, MPI.BYTE], [whole, counts, MPI.BYTE])

        def swap(peer: int, out: int, out_size: int, into: int, in_size: int) -> None:
            sent, received = _bytes_at(out, out_size), _bytes_at(into, in_size)
            comm.Sendrecv([sent, MPI.BYTE], peer, recvbuf=[received, MPI.BYTE], source=peer)

        def checked(transport: Callable[..., None]) -> Callable[..., None]:
            def function(_user: int, *arguments: Any) -> None:
                try:
                    transport(*arguments)
                except MPI.Exception as error:
                    weak_call.failure = f"MPI failed: {error}".encode()

            return function

        functions = lib.AllGather(checked(all_gather)), lib.Swap(checked(swap))
        call.ranks = ctypes.pointer(lib.Ranks(comm.rank, comm.size, *functions))
