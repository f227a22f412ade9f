label: Vortex Table
summary: A row of measures for each vortex.
help: Finds the face-connected sets of samples that are inside by a vortex criterion, across patches, ranks
  and periodic faces. The table has the largest volume first, with Id, Samples, Volume, Centroid, Peak, Peak
  Position, Vorticity Integral (on a plane, the circulation) and Enstrophy Integral. The second
  output is the input, with Vortex Id if that is wanted.
returns: Table
units:
  Volume: [0, 0, 1]
  Centroid: position
  Peak Position: position
  Vorticity Integral: [1, -1, 1]
  Enstrophy Integral: [2, -2, 1]
properties:
  Flow: {type: part}
  Criterion: {type: part, group: Vortices, defaults: {IsovalueMode: Standard Deviations}}
  QuantityOptions: {type: part}
  MinimumSamples:
    type: int
    default: 1
    min: 1
    help: Vortices with fewer samples are dropped.
  ComputeLabels:
    type: flag
    help: Adds `Vortex Id` to the second output, which is the input. It is each sample's row, or -1.
  Walls: {type: part}
  Accuracy: {type: part}
example: |
  >>> eddyline.vortex_table(grid, velocity="u", isovalue_mode="Value")["Samples"].tolist()
  [81]
