label: FTLE
summary: The finite-time Lyapunov exponent, whose ridges are the barriers to transport.
help: Traces a particle from each sample, and gives ln(largest eigenvalue of F'F) / (2 |T|),
  with F the gradient of the flow map. The velocity is linear between samples and between time steps.
  A particle stops at a face that is not periodic, or beside an invalid sample. The output is a grid
  of the starting points with Displacement, Stopped and FTLE, which a stopped particle lacks.
returns: Gridded
time: start
units: {FTLE: [1, -1], Displacement: position}
properties:
  Flow: {type: part}
  IntegrationTime:
    group: Particles
    type: number
    default: 1
    time: duration
    help: T, from the time that is asked for. Forward, ridges repel; a negative time runs backward,
      and they attract. Going past the input's steps is an error.
  Frozen:
    type: flag
    help: Keeps the present step's velocity, as does an input with one step or none.
  StepSize:
    type: number
    min: 0
    finite: true
    time: duration
    panel: advanced
    help: The time step of fourth-order Runge-Kutta; 0 is half a sample at the highest speed. At most
      10^7 of them lie between two steps of the input.
    cure: Give a time above 0, or 0 for half a sample at the highest speed.
  Refinement:
    type: int
    default: 1
    min: 1
    max: 16
    help: Particles for each interval of the grid, and at most 2^32 in all.
  Accuracy: {type: part}
example: |
  >>> turned = eddyline.ftle(grid, velocity="u", integration_time=0.1)
  >>> abs(turned["FTLE"][2, 2].item()) < 1e-6  # A rigid rotation stretches nothing.
  True
