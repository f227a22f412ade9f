"""Writes the waves of Images.h as three .vti files. VTK's own writer would take minutes."""

import base64
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

BLOCK = 32768  # VTK's default.
SINE = np.sin(np.arange(1024) * np.pi / 512).astype("f4")


def plane(z):
    at = (np.arange(512), np.arange(512)[:, None], z)
    parts = []
    for c in range(3):
        a, b, d = at[c:] + at[:c]
        first, second = 2 * a + 11 * b - 5 * d + 300 * c, -4 * a + 6 * b + 14 * d + 170 * c
        parts.append(SINE[first & 1023] + SINE[second & 1023])
    return np.stack(parts, -1).tobytes()


def compressed(values):
    return [zlib.compress(values[at : at + BLOCK], 5) for at in range(0, len(values), BLOCK)]


def write(kind, parts, compressor=""):
    extent, is_inline = "0 511 0 511 0 511", kind == "base64"
    head = f"""<VTKFile type="ImageData" version="1.0" byte_order="LittleEndian" {compressor}
        header_type="UInt64"><ImageData WholeExtent="{extent}" Origin="0 0 0" Spacing="1 1 1">
        <Piece Extent="{extent}"><PointData Vectors="u">
        <DataArray type="Float32" Name="u" NumberOfComponents="3" """
    middle = "</DataArray></PointData></Piece></ImageData>"
    head += 'format="binary">' if is_inline else f'format="appended" offset="0">{middle}'
    with (Path(sys.argv[1]) / f"{kind}.vti").open("wb") as file:
        file.write(head.encode() + b"\n" + b'<AppendedData encoding="raw">_' * (not is_inline))
        file.writelines(parts)
        file.write(b"\n" + (middle if is_inline else "</AppendedData>").encode() + b"</VTKFile>")


with ThreadPoolExecutor() as pool:
    planes = list(pool.map(plane, range(512)))
    blocks = [block for some in pool.map(compressed, planes) for block in some]
size = np.uint64(12 * 512**3).tobytes()
write("raw", [size, *planes])
write("base64", [base64.b64encode(b"".join([size, *planes]))])
sizes = np.array([len(blocks), BLOCK, 0, *map(len, blocks)], "u8")
write("zlib", [sizes.tobytes(), *blocks], 'compressor="vtkZLibDataCompressor"')
