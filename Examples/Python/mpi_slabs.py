"""The enstrophy of a periodic flow, of which each rank has one slab, as in a solver.

mpiexec -n 3 python mpi_slabs.py
"""

import eddyline
import numpy as np
from mpi4py import MPI

comm, count = MPI.COMM_WORLD, 48
step = 2 * np.pi / count
line = np.arange(count) * step
mine = np.array_split(line, comm.size)[comm.rank]
z, y, x = np.meshgrid(mine, line, line, indexing="ij")
u = np.stack([np.sin(x) * np.cos(y) * np.cos(z), -np.cos(x) * np.sin(y) * np.cos(z), 0 * x], -1)

slab = eddyline.Grid({"u": u}, spacing=step, origin=(0, 0, mine[0]))
results = eddyline.vortex(slab, quantities="Enstrophy", periodic=True, order=8, comm=comm)
means = eddyline.average(results, axes="xyz", periodic=True, comm=comm)
if comm.rank == 0:  # Taylor and Green's vortex has 3/8.
    print(f"Mean enstrophy: {means['Enstrophy Mean'].item():.6f}")
