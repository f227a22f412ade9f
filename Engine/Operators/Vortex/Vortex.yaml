label: Vortex
summary: Vorticity and vortex criteria of a velocity field.
help: |-
  Computes vorticity, Q, Lambda2 and other vortex criteria on the GPU, all in one pass. Stencils read
  across patches, ranks and periodic faces, and never from masked, hidden or NaN samples.

  J is the gradient of the velocity u, S and W its symmetric and antisymmetric parts, and w the
  vorticity.
lists_quantities: true
properties:
  Flow: {type: part}
  Quantities:
    group: Results
    type: quantities
    default: [Vorticity, Q Criterion]
    help: The arrays to add. Vortices have positive `Q Criterion`, `Delta Criterion` and
      `Swirling Strength`, and negative `Lambda2` and `Okubo-Weiss`.
  QuantityOptions: {type: part}
  Walls: {type: part}
  Accuracy: {type: part}
example: |
  >>> eddyline.vortex(grid, velocity="u")["Vorticity"][4, 4].tolist()
  [0.0, 0.0, 2.0]
