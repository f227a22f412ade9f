"""Writes the waves of Images.h in several formats. VTK's own writers would take minutes."""

import base64
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from by_hand import waves

FOLDER = Path(sys.argv[1])
BLOCK = 32768  # VTK's default.
WHOLE = "0 511 0 511 0 511"
ARRAY = 'type="Float32" Name="u" NumberOfComponents="3"'


def compressed(plane):
    values = plane.tobytes()
    return [zlib.compress(values[at : at + BLOCK], 5) for at in range(0, len(values), BLOCK)]


def with_size(values):
    return [np.uint64(values.nbytes).tobytes(), values.tobytes()]


def write(name, parts, compressor="", extent=WHOLE):
    is_inline = name == "base64.vti"
    head = f"""<VTKFile type="ImageData" version="1.0" byte_order="LittleEndian" {compressor}
        header_type="UInt64"><ImageData WholeExtent="{extent}" Origin="0 0 0" Spacing="1 1 1">
        <Piece Extent="{extent}"><PointData Vectors="u"><DataArray {ARRAY} """
    middle = "</DataArray></PointData></Piece></ImageData>"
    head += 'format="binary">' if is_inline else f'format="appended" offset="0">{middle}'
    with (FOLDER / name).open("wb") as file:
        file.write(head.encode() + b"\n" + b'<AppendedData encoding="raw">_' * (not is_inline))
        file.writelines(parts)
        file.write(b"\n" + (middle if is_inline else "</AppendedData>").encode() + b"</VTKFile>")


def write_piece(corner):
    """Returns its entry in the list of pieces."""
    name = "piece{}{}{}.vti".format(*corner)
    ends = [(128 * at, min(128 * at + 128, 511)) for at in corner]
    extent = " ".join(f"{first} {last}" for first, last in ends)
    part = tuple(slice(first, last + 1) for first, last in ends[::-1])
    write(name, with_size(u[part]), extent=extent)
    return f'<Piece Extent="{extent}" Source="{name}"/>'


with ThreadPoolExecutor() as pool:
    u = np.stack(list(pool.map(waves, range(512))))
    blocks = [block for some in pool.map(compressed, u) for block in some]
    pieces = "".join(pool.map(write_piece, np.ndindex(4, 4, 4)))
write("raw.vti", with_size(u))
write("base64.vti", [base64.b64encode(b"".join(with_size(u)))])
sizes = np.array([len(blocks), BLOCK, 0, *map(len, blocks)], "u8")
write("zlib.vti", [sizes.tobytes(), *blocks], 'compressor="vtkZLibDataCompressor"')
(FOLDER / "pieces.pvti").write_text(
    f"""<VTKFile type="PImageData" version="1.0" byte_order="LittleEndian">
    <PImageData WholeExtent="{WHOLE}" GhostLevel="0" Origin="0 0 0" Spacing="1 1 1">
    <PPointData Vectors="u"><PDataArray {ARRAY}/></PPointData>{pieces}</PImageData></VTKFile>"""
)
with (FOLDER / "legacy.vtk").open("wb") as legacy:
    lines = "# vtk DataFile Version 3.0", "waves", "BINARY", "DATASET STRUCTURED_POINTS"
    lines += "DIMENSIONS 512 512 512", "ORIGIN 0 0 0", "SPACING 1 1 1", f"POINT_DATA {512**3}"
    legacy.write("\n".join([*lines, "VECTORS u float\n"]).encode())
    u.astype(">f4").tofile(legacy)
