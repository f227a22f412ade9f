label: Vortex Surface
summary: The isosurface of a vortex criterion, straight from the velocity.
help: Computes a vortex criterion, finds an isovalue for it, and extracts that surface, all on the
  GPU. Only the surface comes back, with the velocity and the chosen quantities interpolated onto it.
  A plane gives lines. The formulas are those of Eddyline Vortex.
returns: Surface
units: {Velocity: [1, 0]}
properties:
  Flow: {type: part}
  Criterion: {type: part, group: Surface}
  Quantities:
    type: quantities
    default: [Vorticity Magnitude]
    help: The quantities to interpolate onto the surface. It also gets the velocity, named Velocity.
  QuantityOptions: {type: part}
  Surface: {type: part}
  Walls: {type: part}
  Accuracy: {type: part}
example: |
  >>> eddyline.vortex_surface(grid, velocity="u").isovalue  # Q is 1 everywhere.
  1.0
