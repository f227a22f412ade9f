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
  Staggering:
    type: choice
    choices: [None, Lower Faces, Upper Faces]
    default: None
    help: For a [staggered](Numerics.md#staggered-velocities) velocity, the face of its cell on which
      each component lies, along its own axis. The lower face is that toward the lower index.
  XFaces:
    type: numbers
    finite: true
    panel: advanced
    help: Where the faces lie along x, for point data on a stretched grid that is staggered or has
      walls. By default they are halfway between the points.
  YFaces:
    type: numbers
    finite: true
    panel: advanced
    help: Where the faces lie along y, as `XFaces` has it for x.
  ZFaces:
    type: numbers
    finite: true
    panel: advanced
    help: Where the faces lie along z, as `XFaces` has it for x.
  AlongGridLines:
    type: flag
    panel: advanced
    help: Says that on a curvilinear grid the components point along the grid's lines, as staggered
      ones always do.
