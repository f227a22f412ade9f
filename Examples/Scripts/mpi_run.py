"""Lambda2 of a periodic flow on any number of ranks: mpiexec -n 4 pvbatch mpi_run.py IN OUT.pvti"""

import json
import sys

from paraview import simple

flow = simple.OpenDataFile(sys.argv[1])
vortex = simple.EddylineVortex(Input=flow, Quantities=["Lambda2"], Order=4, Periodic=[1, 1, 1])
vortex.UpdatePipeline()
vortex.UpdatePropertyInformation()
report = json.loads(vortex.GetPropertyValue("Report"))
if not report:
    sys.exit(1)  # The filter has said why.

simple.SaveData(sys.argv[2], vortex, DataMode="Binary")
print("{valid_samples} samples on {devices}, with {halo_bytes} bytes of halos".format(**report))
