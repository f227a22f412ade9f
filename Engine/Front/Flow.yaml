summary: The properties of the filters that take a velocity.
shared: true
properties:
  Velocity:
    group: Flow
    type: array
    lists: velocities
    help: A vector of 2 or 3 components, or the x component if `VelocityY` is chosen. With none, the
      velocity is [guessed](#eddyline-vortex).
  VelocityY:
    type: array
    index: 2
    help: The y component, if the velocity is saved as separate scalars.
  VelocityZ:
    type: array
    index: 3
    help: The z component, if the velocity is saved as three separate scalars.
