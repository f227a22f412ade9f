label: Calculator
summary: Any formula of the arrays, with derivatives that are right at seams and walls.
help: |-
  Computes lines of name = formula on the GPU. Each name becomes an array unless it starts with an
  underscore, and a lone formula is Result. The syntax is Python's. Values are scalars, vectors and
  3x3 tensors: the input's arrays, in double quotes if their names are no identifiers, and x, y, z,
  time and pi. The spellings of ParaView's Calculator work too: velocity_X, coords, coordsX, iHat, ^,
  ln and if.

  Operators: + - * / ** @, comparisons, and, or, not, v[0], T[0, 1].

  Pointwise: abs sign sqrt exp log log10 sin cos tan asin acos atan atan2 sinh cosh tanh min max
  where vector dot cross outer mag norm trace det transpose eigenvalues.

  Stencils, which nest four deep: grad div curl laplacian smooth(f, sigma) shift(f, i, j, k). Their
  derivatives take no_slip(u) as 0 on walls.

  Over all samples: mean std integral, min and max of one value, and potential(v), whose gradient
  best fits v.
time: value
properties:
  Expression:
    type: formula
    help: Lines of [name = formula](Calculator.md), such as `enstrophy = mag(curl(u))**2 / 2`.
      Without any, the input passes through.
    functions: # The groups of the panel's menu.
      - grad(f); div(v); curl(v); laplacian(f); smooth(f, sigma); shift(f, i, j, k); no_slip(v)
      - mean(f); std(f); integral(f); min(f); max(f); potential(v)
      - mag(v); norm(v); dot(a, b); cross(a, b); outer(a, b); vector(x, y, z)
      - trace(T); det(T); transpose(T); eigenvalues(T)
      - where(condition, a, b); min(a, b); max(a, b); abs(f); sign(f)
      - sqrt(f); exp(f); ln(f); log10(f)
      - sin(f); cos(f); tan(f); asin(f); acos(f); atan(f); atan2(y, x); sinh(f); cosh(f); tanh(f)
    formulas: # The panel starts each with a line that names the velocity _u.
      Dissipation: |-
        _nu = 1.5e-5  # Your kinematic viscosity.
        _J = grad(_u)
        _S = (_J + transpose(_J)) / 2
        dissipation = 2 * _nu * trace(_S @ _S)
      Enstrophy Production: |-
        _w = curl(_u)
        "enstrophy production" = _w @ grad(_u) @ _w
      Baroclinic Torque: |-
        _rho = density; _p = pressure  # Your arrays.
        "baroclinic torque" = cross(grad(_rho), grad(_p)) / _rho**2
      Numerical Schlieren: |-
        _rho = density  # Your array.
        _strong = 1  # A gradient that is to look dark.
        schlieren = exp(-5 * mag(grad(_rho)) / _strong)
      Pressure from PIV: |-
        _rho = 1000; _nu = 1e-6  # Your density and kinematic viscosity. The flow is steady.
        pressure = potential(_rho * (_nu * laplacian(_u) - grad(_u) @ _u))
      Stream Function: |-
        _n = kHat  # The plane's normal.
        "stream function" = potential(cross(_n, _u))
      Solenoidal Part: 'solenoidal = _u - grad(potential(_u - mean(_u)))'
      Lamb Vector: '"Lamb vector" = cross(curl(_u), _u)'
      Staggered Divergence: |-
        # Each component lies on the lower face of its sample, and the grid is even.
        _dx = (shift(_u[0], 1, 0, 0) - _u[0]) / (shift(x, 1, 0, 0) - x)
        _dy = (shift(_u[1], 0, 1, 0) - _u[1]) / (shift(y, 0, 1, 0) - y)
        _dz = (shift(_u[2], 0, 0, 1) - _u[2]) / (shift(z, 0, 0, 1) - z)  # On a plane, 0.
        divergence = _dx + _dy + _dz
  Walls: {type: part, defaults: {Walls: No Slip}}
  Accuracy: {type: part}
example: |
  >>> eddyline.calculator(grid, expression="s = laplacian(f) + div(u)")["s"][4, 4].item()
  2.0
