summary: The properties of the filters that make surfaces.
properties:
  PassArrays:
    type: arrays
    lists: beside
    help: Input arrays to interpolate onto the surface, with the association of the input array.
  ComputeNormals:
    type: flag
    default: true
    panel: advanced
    help: Adds the point array `Normals`, which face away from the inside.
