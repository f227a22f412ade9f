label: Spectrum
summary: The energy spectrum of an array, and along one axis its correlation.
help: Transforms an array along evenly spaced axes, and sums its energy in shells of the wavenumber.
  The output is a grid whose x is the wavenumber in radians, with the arrays Wavenumber, Energy and
  Components, and along a single axis also Separation and Correlation. The mean is taken off, and an
  axis that is not Periodic gets a Hann window. The integral of Energy is half the variance.
returns: Gridded
time: series
units: {Wavenumber: [0, -1], Energy: [2, 1], Components: [2, 1], Separation: [0, 1]}
properties:
  Array:
    group: Spectrum
    type: array
    lists: velocities
    help: The array. The spectra of its components are given apart, and summed. With none, the
      [guessed](#eddyline-vortex) velocity, or else the active scalars or the first array.
  Axes:
    type: axes
    default: [1, 1, 1]
    min: 0
    max: 1
    help: The grid axes to transform, unless they are flat. They have to be evenly spaced, and each
      line along them wholly valid or wholly invalid.
    cure: Give 1 or 0 for each of x, y and z.
  AverageAxes:
    type: axes
    default: [1, 1, 1]
    min: 0
    max: 1
    help: Of the other axes, those to average along, by volume. An axis in neither list
      [remains](Statistics.md#spectra), as y does for a channel.
    cure: Give 1 or 0 for each of x, y and z.
  Times: {type: part}
example: |
  >>> wave = eddyline.Grid({"f": np.cos(2 * np.pi * x / 9)}, axes="yx")
  >>> int(eddyline.spectrum(wave, periodic=True)["Energy"].argmax())
  1
