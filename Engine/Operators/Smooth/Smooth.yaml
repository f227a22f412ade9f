label: Smooth
summary: Gaussian, box, median and custom filters.
help: Smooths each component of an array, across patches, ranks and periodic faces. Gaussian and Box
  give sum(w f) / sum(w) over the valid samples in the window, with w = exp(-d^2 / (2 sigma^2)) or 1,
  so a constant stays constant up to every wall. Median gives the middle valid value, or the mean of
  the middle two. Custom gives sum(w f), in which invalid samples count as 0. Flat axes are ignored.
needs: indices
cleans: ResultArrayName
units: {ResultArrayName: [1, 0], ResidualArrayName: [1, 0]}
properties:
  Array:
    group: Smoothing
    type: array
    help: The array to smooth. It may have any number of components.
  Kernel:
    type: choice
    choices: [Gaussian, Box, Median, Custom]
    default: Gaussian
    help: How the samples in the window are combined.
  Sigma:
    type: number
    default: [1, 1, 1]
    when: {Kernel: [Gaussian]}
    help: The standard deviation along each grid axis, in samples. The window reaches
      int(4 sigma + 0.5) samples and at most 32, so sigma is at most 8.12.
  Radius:
    type: int
    default: [1, 1, 1]
    when: {Kernel: [Box, Median, Custom]}
    help: How far the window reaches along each grid axis; at most 32 for `Box`, and else 5.
  PreserveSlopes:
    type: flag
    when: {Kernel: [Gaussian, Box]}
    help: Gives the value of the linear function that fits the window best, with the kernel's
      weights, so that a slope lasts up to every wall.
  Weights:
    type: numbers
    when: {Kernel: [Custom]}
    help: A weight for each sample of the window, x fastest, with or without the flat axes.
  ResultArrayName:
    group: Results
    type: text
    default: Smoothed
    help: The name of the result.
  ComputeResidual:
    type: flag
    help: Also adds the input minus the result.
  ResidualArrayName: {type: name, default: Residual, when: ComputeResidual}
example: |
  >>> eddyline.smooth(grid, array="f", kernel="Box")["Smoothed"][0, 0].item()  # (0 + 1) / 2
  0.5
