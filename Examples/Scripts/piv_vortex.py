"""Cleans a PIV table of x, y, u, v, and measures its vortex: python3 piv_vortex.py TABLE OUT.npz"""

import sys
from pathlib import Path

import eddyline
import numpy as np

# The first four columns count, in that order. Rows may come in any, and missing ones are gaps.
text = Path(sys.argv[1]).read_text("utf-8-sig", "replace").replace('"', "")
separator = next((mark for mark in ";\t," if text.count(mark) > text.count("\n")), None)
lines = (text if separator == "," else text.replace(",", ".")).splitlines()
rows = np.genfromtxt(lines, delimiter=separator, usecols=range(4), invalid_raise=False, ndmin=2)
rows = rows[np.isfinite(rows).all(1)]
if len(rows) == 0:
    sys.exit("No line starts with the numbers x, y, u, v. Is it UTF-8?")
(x, i), (y, j) = (np.unique(rows[:, axis], return_inverse=True) for axis in (0, 1))
if not len(rows) <= len(x) * len(y) <= 4 * len(rows):
    sys.exit(
        "x and y form no grid. Give x, y, u, v of one frame, and round x and y if they jitter."
    )
measured = np.full((len(y), len(x), 2), np.nan)
measured[j, i] = rows[:, 2:]


def grid(u: object) -> eddyline.Grid:
    return eddyline.Grid({"u": u}, axes="yxc", coordinates=(x, y))


# A core without particles has too many spurious vectors to tell the noise from.
noise = 0.03 * np.nanmedian(np.linalg.norm(measured, axis=-1))
filled = eddyline.fill_gaps(grid(measured), detect_outliers=True, outlier_noise=noise)
clean = eddyline.smooth(grid(filled["Filled"]), preserve_slopes=True)["Smoothed"]
np.savez(sys.argv[2], x=x, y=y, u=clean, outlier=filled["Outlier"])

# Q is positive in the core, which reaches out to the highest swirl speed.
table = eddyline.vortex_table(grid(clean), isovalue_mode="Value", isovalue=0)
circulations = table["Vorticity Integral"][:, 2]
if len(circulations) == 0:
    sys.exit("The field has no vortex.")
strongest = np.argmax(abs(circulations))
print(f"Missing or unreadable: {np.isnan(measured).any(-1).sum()} of {len(x) * len(y)}")
print(f"Outliers: {filled['Outlier'].sum()}")
print("Centre: {:.6g} {:.6g}".format(*table["Centroid"][strongest]))
print(f"Core area: {table['Volume'][strongest]:.6g}")
print(f"Core circulation: {circulations[strongest]:.6g}")
