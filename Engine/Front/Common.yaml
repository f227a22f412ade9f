summary: The properties that all filters have.
shared: true
properties:
  MaskArray:
    group: Valid Samples
    type: array
    index: 1
    help: Samples whose value in this array lies outside `MaskRange` are invalid, and influence no
      result. It has the association of the input array. A vector counts by its magnitude.
  MaskRange:
    type: range
    default: [1, .inf]
    when: MaskArray
    help: The mask values that are valid, both ends included.
  InvertMask:
    type: flag
    when: MaskArray
    help: Makes the samples in `MaskRange` the invalid ones, for an array that marks solids.
  DetectFillValues:
    type: flag
    default: true
    panel: advanced
    help: Takes the numbers with which files [mark missing data](Numerics.md#fill-values), such as
      NetCDF's 9.96921e36 or a vector of -9999, as invalid samples.
  UseFillValue:
    type: flag
    panel: advanced
    help: Gives invalid samples `FillValue` as their result, in place of NaN.
  FillValue:
    type: number
    panel: advanced
    when: UseFillValue
    help: The result of invalid samples.
  Coordinates:
    group: Domain
    type: choice
    choices: [Cartesian, Longitude Latitude, Axisymmetric About X, Axisymmetric About Y, Automatic]
    default: Automatic
    help: What the positions of an image or rectilinear grid [mean](Numerics.md#coordinates).
      `Automatic` takes a whole globe as `Longitude Latitude`, where x and y are degrees east and
      north, and vectors are east, north, up. An axisymmetric flow is given on the plane z = 0, with
      the swirl as z component.
  SphereRadius:
    type: number
    default: 6371008.8
    when: {Coordinates: [Longitude Latitude, Automatic]}
    help: The globe's radius, in the unit of z. The default is the Earth's mean radius in metres.
  Periodic:
    type: axes
    help: The grid axes along which the data wraps around, at the bounds of the whole input.
  PeriodicEndsCoincide:
    type: flag
    shown: Periodic
    help: For point data, whether the last sample of a periodic axis repeats the first.
  JoinPatches:
    type: flag
    default: true
    panel: advanced
    help: Lets stencils read across patches whose samples line up. Without, each is treated alone.
  PositionColumns:
    type: columns
    help: The columns of a [table](#tables) that hold x, y and z, in that order; two for a
      plane. With none, those that are named like x, y and z.
  Device:
    group: Execution
    type: choice
    choices: [Automatic, GPU, CPU]
    default: Automatic
    help: With `Automatic` it is a GPU if one can be used, and else the CPU. `GPU` gives an error
      with the reason if there is none.
  MemoryLimit:
    type: int
    min: 0
    panel: advanced
    shown: {Device: [Automatic, GPU]}
    help: MiB of GPU memory to use; 0 means 90% of what is free. Larger inputs run in passes.
    cure: Give it in MiB, or 0 for most of what is free.
