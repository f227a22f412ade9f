label: Gradient
summary: Gradient and Laplacian of an array on structured grids.
help: Differentiates a point or cell array on the GPU. Stencils read across patches, ranks and
  periodic faces, and never from masked, hidden or NaN samples. A derivative is that of the
  polynomial through the valid samples beside one, at their true coordinates; at order 2 on a uniform
  grid, (f[i+1] - f[i-1]) / (2 h). Component 3c + d of the gradient J is d(u_c)/d(x_d). The
  divergence is tr J, and Q is -tr(JJ) / 2.
units:
  ResultArrayName: [1, -1]
  DivergenceArrayName: [1, -1]
  VorticityArrayName: [1, -1]
  QCriterionArrayName: [2, -2]
  MagnitudeArrayName: [1, -1]
  LaplacianArrayName: [1, -2]
properties:
  ScalarArray:
    group: Array
    type: array
    help: The array to differentiate, with any number of components. With none, the active scalars
      or else the first array.
  ComputeGradient:
    group: Results
    type: flag
    default: true
    help: Adds the gradient, whose component 3c + d is the derivative of component c along axis d.
  ResultArrayName: {type: name, default: Gradient, when: ComputeGradient}
  ComputeDivergence:
    type: flag
    help: Adds the divergence of a vector of 2 or 3 components.
  DivergenceArrayName: {type: name, default: Divergence, when: ComputeDivergence}
  ComputeVorticity:
    type: flag
    help: Adds the curl of a vector of 2 or 3 components.
  VorticityArrayName: {type: name, default: Vorticity, when: ComputeVorticity}
  ComputeQCriterion:
    type: flag
    help: Adds Q = -tr(JJ) / 2 of a vector of 2 or 3 components, which is positive in vortices.
  QCriterionArrayName: {type: name, default: Q Criterion, when: ComputeQCriterion}
  ComputeMagnitude:
    type: flag
    help: Adds the Frobenius norm of the gradient.
  MagnitudeArrayName: {type: name, default: Gradient Magnitude, when: ComputeMagnitude}
  ComputeLaplacian:
    type: flag
    help: Adds the Laplacian of each component. A sheared image is refused.
  LaplacianArrayName: {type: name, default: Laplacian, when: ComputeLaplacian}
  Walls: {type: part}
  Accuracy: {type: part}
example: |
  >>> eddyline.gradient(grid, scalar_array="f")["Gradient"][0, 3].tolist()
  [6.0, 0.0, 0.0]
