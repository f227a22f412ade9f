label: Fill Gaps
summary: Replaces NaN and marked samples by a smooth continuation of the valid ones.
help: Solves Laplace's equation, f_xx + f_yy + f_zz = 0, in the gaps, with the valid samples fixed and
  no flux through walls. A gap is a sample that is NaN or infinite, or that `GapArray` marks. Masked
  and hidden samples are walls, and stay invalid, as do gaps that touch no valid sample. The array
  Was Filled marks the new values.
cleans: ResultArrayName
units: {ResultArrayName: [1, 0]}
properties:
  Array:
    group: Gaps
    type: array
    help: The array to fill. It may have any number of components.
  GapArray:
    type: array
    index: 2
    help: Samples whose value in this array lies in `GapRange` are gaps too.
  GapRange:
    type: range
    default: [1, .inf]
    when: GapArray
    help: The values that mark a gap, both ends included.
  DetectOutliers:
    type: flag
    help: Also makes gaps of the [outliers](Numerics.md#outliers) by the normalised median test of
      Westerweel and Scarano. The array `Outlier` (uint8) marks them.
  OutlierThreshold:
    type: number
    default: 2
    above: 0
    when: DetectOutliers
    help: The largest distance from the neighbours' median, over their spread plus the noise.
  OutlierNoise:
    type: number
    default: -1
    when: DetectOutliers
    help: The noise in the array's unit, such as 0.1 for PIV in pixels. With -1 it is found around
      each sample, so units do not matter.
  MaximumDistance:
    type: int
    min: 0
    help: Fills only within this many samples of valid data, along every axis; 0 means everywhere.
    cure: Give it in samples, or 0 to fill everywhere.
  Tolerance:
    type: number
    default: 1.0e-5
    above: 0
    panel: advanced
    help: The error allowed, relative to the range of each component's valid values.
    cure: Give a share of the data's range above 0, such as 1e-5.
  ResultArrayName:
    type: text
    default: Filled
    help: The name of the result. Valid samples keep their values, and `Was Filled` (uint8) marks the
      new ones.
example: |
  >>> line = eddyline.Grid({"f": [1.0, np.nan, 3.0]}, axes="x")
  >>> eddyline.fill_gaps(line)["Filled"].round(4).tolist()
  [1.0, 2.0, 3.0]
