label: Wall
summary: The walls as a surface, with their shear stress and the forces on them.
help: Gives the no-slip walls with the cell arrays Wall Shear Stress, Normals and Area, and the field
  arrays Viscous Force and Pressure Force. Walls are the borders of masks, the zero contour of a
  distance, faces of the domain, or the boundary patches of a mesh on which the velocity is 0. A
  plane gives lines, and forces for each unit of depth.
returns: Surface
units: {Area: [0, -1, 1]}
properties:
  Flow: {type: part}
  Walls: {type: part, defaults: {Walls: No Slip}}
  Viscosity:
    group: Forces
    type: number
    default: 1
    above: 0
    finite: true
    help: The dynamic viscosity. With a kinematic one, stress and forces are those over the density.
  Pressure:
    type: array
    index: 5
    help: A scalar, for `Pressure Force`. The surface gets its values on the wall.
  PassArrays:
    type: arrays
    lists: beside
    help: Input arrays for the surface, with the values of the nearest sample or of the patch.
  Accuracy: {type: part}
example: |
  >>> couette = eddyline.Grid({"u": np.stack([y, 0 * y], -1)}, axes="yxc")
  >>> eddyline.wall(couette, wall_faces="y-").fields["Viscous Force"].round(9).tolist()
  [8.0, 0.0, 0.0]
