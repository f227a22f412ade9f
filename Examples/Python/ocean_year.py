"""A year of ocean currents, in bounded memory: the vorticity of each day, and a table of eddies.

python ocean_year.py FOLDER FILE.nc ...
"""

import sys
from pathlib import Path

import dask
import eddyline
import xarray

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
currents = xarray.open_mfdataset(sys.argv[2:], data_vars="minimal").chunk(time=8)

# The attributes say which variables are the velocity, and that the grid is on a globe.
vorticity = eddyline.vortex(currents, quantities="Normal Vorticity")["Normal Vorticity"]
eddies = eddyline.vortex_table(
    currents, criterion="Okubo-Weiss", standard_deviations=0.2, minimum_samples=9
)

# Nothing has been read so far. Computed together, both share each chunk.
writing = vorticity.rename("vorticity").to_netcdf(folder / "vorticity.nc", compute=False)
_, columns = dask.compute(writing, dict(eddies))
eddies.update(columns)
table = eddies.to_pandas()
table.to_csv(folder / "eddies.csv", index=False)
print(f"{len(table)} eddies on {currents.sizes['time']} days")
