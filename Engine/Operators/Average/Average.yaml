label: Average
summary: Means and covariances along axes and over time.
help: Averages arrays by volume along grid axes, over time steps, or both, in double precision. For
  each array it gives NAME Mean, for each array and pair A B Covariance, and Weight, which is the
  volume and the steps that counted. Along axes the output is a grid with a point for each sample
  that remains, so a profile goes straight into Plot Data.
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
  OverTime:
    type: flag
    help: Goes through the input's time steps, and holds one at a time. A step on another grid is an
      error.
  TimeRange:
    type: range
    time: instant
    default: [-.inf, .inf]
    when: OverTime
    help: The times of the steps that count, both ends included.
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
