label: Contour
summary: Isosurfaces of a scalar, closed across patches and AMR levels.
help: Extracts isosurfaces on the GPU. Cell data is contoured between the centres of the finest cells
  at each place, so surfaces have no cracks between patches or AMR levels. The inside is above the
  isovalue. A plane gives lines.
returns: Surface
needs: positions
properties:
  ContourBy:
    group: Surface
    type: array
    lists: scalars
    help: The scalar, on points or cells. With none, the active scalars or else the first scalar.
  Isosurfaces:
    type: numbers
    lists: range
    finite: true
    help: The scalar's value on each surface. ParaView starts with the middle of its range.
  Surface: {type: part}
example: |
  >>> eddyline.contour(grid, contour_by="f", isosurfaces=2.5).points[0, 0].item()  # x^2 = 1, 4
  1.5
