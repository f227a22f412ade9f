# The quantities, in the engine's order: name, shape, and the formula for the help page. Every
# scalar is also a criterion of Vortex Surface.
quantity("Gradient" TENSOR "J")
quantity("Divergence" SCALAR "tr J")
quantity("Vorticity" VECTOR "w")
quantity("Vorticity Magnitude" SCALAR "the norm of w")
quantity("Enstrophy" SCALAR "dot(w, w) / 2")
quantity("Helicity" SCALAR "dot(u, w)")
quantity("Normalized Helicity" SCALAR "the cosine between u and w")
quantity("Strain Rate" SCALAR "sqrt(2 S:S)")
quantity("Q Criterion" SCALAR "-tr(JJ) / 2")
quantity("Second Invariant" SCALAR "Q + (tr J)^2 / 2")
quantity("Delta Criterion" SCALAR
  "(q/3)^3 + (r/2)^2, with q = -tr(AA) / 2 and r = -det A for the traceless part A of J")
quantity("Lambda2" SCALAR "the middle eigenvalue of SS + WW")
quantity("Swirling Strength" SCALAR "the imaginary part of J's complex eigenvalues")
quantity("Liutex" VECTOR
  "R n, with n the real unit eigenvector and R = dot(w, n) - sqrt(dot(w, n)^2 - 4 swirl^2)")
quantity("Okubo-Weiss" SCALAR "(u_x - v_y)^2 + (v_x + u_y)^2 - (v_x - u_y)^2")
quantity("Liutex Magnitude" SCALAR "R of Liutex")
quantity("Third Invariant" SCALAR "-det J")
quantity("Omega" SCALAR "b / (a + b + e), with a = S:S, b = W:W, and e a share of the largest b - a")
quantity("Gamma1" SCALAR "on a plane, the mean sine of the angle from the way to a neighbour to its velocity")
quantity("Gamma2" SCALAR "the same, less the mean velocity of the window")
