label: Average
summary: Means, covariances and distributions, in space and over time.
help: Averages arrays by volume along grid axes or within bins of values, and over time steps, in
  double precision. For each array it gives NAME Mean, and for each array and pair A B Covariance.
  Weight is the volume and the steps that counted, and Count the samples. Along axes the output is a
  grid with a point for each sample that remains, and their positions as X, Y and Z, so a profile
  goes straight into Plot Data.
time: series
units: {'{a} Mean': [1, 0], '{a} {b} Covariance': [1, 0]}
properties:
  Arrays:
    group: Average
    type: arrays
    help: Arrays that are all on points or all on cells. A sample counts if it is valid in all. With
      none, the active scalars or else the first array.
  Axes:
    type: axes
    min: 0
    max: 1
    help: The grid axes to average along, [by volume](Numerics.md#volumes-and-sums).
    cure: Give 1 or 0 for each of x, y and z.
  BinBy:
    type: variables
    help: One or two scalars, components such as `u_X`, or x, y or z, by whose values the samples are
      [sorted into bins](Statistics.md#distributions), in place of `Axes`. The output's axes are the
      bins' centres, and it has `PDF` beside the means. `Arrays` may then be empty.
  Bins:
    type: numbers
    default: [100]
    min: 1
    max: 16777216
    help: The number of bins, for all of `BinBy` or for each.
  BinRange:
    type: numbers
    finite: true
    help: The lowest and the highest edge of the bins, for each of `BinBy`. With none, those of the
      data. Samples outside do not count.
  LogBins:
    type: numbers
    default: [0]
    min: 0
    max: 1
    help: 1 spaces the bins by equal factors, for all of `BinBy` or for each.
  WeightArray:
    type: array
    index: 4
    help: A scalar that multiplies the volume, such as the density for Favre means.
  Times: {type: part}
  WeighByInterval:
    type: flag
    when: OverTime
    help: Weighs the steps by the trapezoidal rule. Without, they count equally.
  ComputeCovariances:
    type: flag
    default: true
    help: Adds the covariances of at most 64 components, such as the Reynolds stresses of a velocity.
  KeepGrid:
    type: flag
    help: Puts the results on the input's own grid, so that Calculator can take `u - "u Mean"`.
example: |
  >>> eddyline.average(grid, arrays="f", axes="y")["f Mean"][0, :4].tolist()
  [0.0, 1.0, 4.0, 9.0]
