"""Cleans a PIV table of x, y, u, v, and measures its vortex: python3 piv_vortex.py TABLE OUT.npz"""

import sys

import eddyline
import numpy as np
import pandas

# Columns count by their names, and rows may come in any order. Those that are missing, or that the
# PIV software has rejected, are gaps.
rows = pandas.read_csv(sys.argv[1], sep=None, engine="python", index_col=False)
try:
    measured = eddyline.fill_gaps(rows)
except eddyline.Error as error:
    sys.exit(str(error))
gaps, (x, y, _) = measured["Was Filled"] != 0, measured.coordinates

# A core without particles has too many spurious vectors to tell the noise from.
noise = 0.03 * np.median(np.linalg.norm(measured["Filled"][~gaps], axis=-1))
filled = eddyline.fill_gaps(rows, detect_outliers=True, outlier_noise=noise)
clean = eddyline.smooth(filled, preserve_slopes=True)
np.savez(sys.argv[2], x=x, y=y, u=clean["Smoothed"], outlier=filled["Outlier"])

# Q is positive in the core, which reaches out to the highest swirl speed.
table = eddyline.vortex_table(clean, isovalue_mode="Value", isovalue=0)
circulations = table["Vorticity Integral"][:, 2]
if len(circulations) == 0:
    sys.exit("The field has no vortex.")
strongest = np.argmax(abs(circulations))
print(f"Missing or rejected: {gaps.sum()} of {gaps.size}")
print(f"Outliers: {filled['Outlier'].sum()}")
print("Centre: {:.6g} {:.6g}".format(*table["Centroid"][strongest]))
print(f"Core area: {table['Volume'][strongest]:.6g}")
print(f"Core circulation: {circulations[strongest]:.6g}")
