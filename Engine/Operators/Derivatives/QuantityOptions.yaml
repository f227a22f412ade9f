summary: The quantities of a velocity, and the properties that some of them take.
shared: true
properties:
  OmegaEpsilon:
    type: number
    default: 0.001
    min: 0
    finite: true
    panel: advanced
    help: For the quantity `Omega`, the share of the input's largest b - a that its divisor gets.
    cure: Give a small share that is not negative, such as 0.001.
  GammaRadius:
    type: int
    default: 3
    min: 1
    max: 32
    panel: advanced
    help: For `Gamma1` and `Gamma2`, how many samples the window reaches along each axis.
# In the engine's order. Each is a criterion too, unless it is listed in `not_scalar`.
quantities:
  Gradient: J
  Divergence: tr J
  Vorticity: w
  Vorticity Magnitude: the norm of w
  Enstrophy: dot(w, w) / 2
  Helicity: dot(u, w)
  Normalized Helicity: the cosine between u and w, or 0 if either is 0
  Strain Rate: sqrt(2 S:S)
  Q Criterion: -tr(JJ) / 2, as in ParaView
  Second Invariant: Q + (tr J)^2 / 2, as in OpenFOAM
  Delta Criterion: (q/3)^3 + (r/2)^2, with q = -tr(AA) / 2 and r = -det A for the traceless part A
    of J; always double
  Lambda2: the middle eigenvalue of SS + WW
  Swirling Strength: the imaginary part of J's complex eigenvalues, or 0
  Liutex: R n, with n the real unit eigenvector, dot(w, n) > 0 and R = dot(w, n) -
    sqrt(dot(w, n)^2 - 4 swirl^2); 0 without swirl
  Okubo-Weiss: (u_x - v_y)^2 + (v_x + u_y)^2 - (v_x - u_y)^2, in the plane's own two axes
  Liutex Magnitude: R of `Liutex`
  Third Invariant: -det J
  Omega: b / (a + b + e), with a = S:S, b = W:W, and e `OmegaEpsilon` times the input's largest
    b - a, or 0 if that is negative. It is 0 where the divisor is 0
  Normal Vorticity: the one component of w that is normal to a plane, or in a volume that along z
  Gamma1: on a plane, over the other valid samples within `GammaRadius` along each axis, the mean
    sine of the angle from the way there to the velocity there. Anticlockwise is positive, seen
    against the normal axis; a zero velocity counts as 0
  Gamma2: Gamma1 after the window's mean velocity is subtracted. Its magnitude is above 2/pi in a
    vortex's core
not_scalar: [Gradient, Vorticity, Liutex]
units:
  Gradient: [1, -1]
  Divergence: [1, -1]
  Vorticity: [1, -1]
  Vorticity Magnitude: [1, -1]
  Enstrophy: [2, -2]
  Helicity: [2, -1]
  Normalized Helicity: [0, 0]
  Strain Rate: [1, -1]
  Q Criterion: [2, -2]
  Second Invariant: [2, -2]
  Delta Criterion: [6, -6]
  Lambda2: [2, -2]
  Swirling Strength: [1, -1]
  Liutex: [1, -1]
  Okubo-Weiss: [2, -2]
  Liutex Magnitude: [1, -1]
  Third Invariant: [3, -3]
  Omega: [0, 0]
  Normal Vorticity: [1, -1]
  Gamma1: [0, 0]
  Gamma2: [0, 0]
