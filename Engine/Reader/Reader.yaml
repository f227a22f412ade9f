label: Reader
summary: Reads VTK's images and rectilinear grids, .npy and raw files with every core.
help: Reads large images and rectilinear grids with every core, into memory that the GPU takes
  directly. A file that is no .vti, .vtr, .pvti, .pvtr, .pvd, .vtk or .npy is read as raw values, with
  x fastest. Each rank reads only its piece.
properties:
  FileNames:
    type: files
    help: One file, or a time series. Steps are at 0, 1 and so on, unless a .pvd lists them, or each file has a
      `TimeValue` of its own, which a legacy file may call `TIME`. A single XML file may hold several steps,
      with `TimeValues`; as in VTK, these are at 0, 1 and so on too.
  PointArrayStatus:
    type: selection
    help: The point arrays to read.
  CellArrayStatus:
    type: selection
    help: The cell arrays to read.
  Prefetch:
    type: flag
    default: true
    panel: advanced
    help: Reads the next step, or when going backward the one before, while this one is worked on.
      That takes its memory too.
  Stack:
    group: NumPy and Raw Files
    type: int
    help: With n, each n .npy or raw files in turn are the components of one array, as ux, uy, uz are.
  ArrayName:
    type: text
    help: The name for .npy and raw values. With none, `velocity` for 2 or 3 components, and else
      `values`.
  Origin:
    type: number
    default: [0, 0, 0]
    help: The position of the first point of .npy and raw values.
  Spacing:
    type: number
    default: [1, 1, 1]
    help: The distance between the points of .npy and raw values, along x, y and z.
  Axes:
    type: text
    help: For .npy files, x, y, z or c for each dimension, as [a Grid](Python.md#grids) has them. With
      none, `x`, `yx`, `zyx` or `zyxc`.
  Dimensions:
    group: Raw Files
    type: int
    default: [0, 0, 0]
    help: The number of points of a raw file along x, y and z.
  DataType:
    type: datatype
    choices: [int8, uint8, int16, uint16, int32, uint32, int64, uint64, float32, float64]
    default: float64
    help: The type of a raw file's values.
  Components:
    type: int
    default: 1
    help: The values of each point of a raw file, which lie side by side.
  BigEndian:
    type: flag
    help: Whether the highest byte of each raw value comes first.
  HeaderBytes:
    type: int
    help: The bytes before the first value of a raw file.
