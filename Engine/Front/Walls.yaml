summary: The properties of the filters that know of no-slip walls.
shared: true
properties:
  Walls:
    group: Walls
    type: choice
    choices: [None, No Slip]
    default: None
    help: With `No Slip`, derivatives take the velocity as 0 on the [border](Walls.md) between valid
      samples and masked or hidden ones. NaN is a gap, and no wall.
  WallDistance:
    type: array
    index: 4
    help: A signed distance, positive in the fluid. The wall is where it falls to 0, and samples
      there and beyond are invalid. It implies `No Slip`.
  WallFaces:
    type: axes
    default: [0, 0, 0, 0, 0, 0]
    min: 0
    max: 1
    help: The domain's faces that are no-slip walls, in the order x low, x high, y low, and so on.
    cure: Give 1 or 0 for each of the six faces.
