summary: The properties that say what is inside a vortex.
properties:
  Criterion:
    type: criterion
    default: Q Criterion
    help: Any scalar quantity. The inside is above the isovalue; for `Lambda2` and `Okubo-Weiss`,
      below. `Gamma1` and `Gamma2` count by their magnitudes.
  IsovalueMode:
    type: choice
    choices: [Volume Fraction, Value, Standard Deviations]
    default: Volume Fraction
    widget: eddyline_isovalue
    help: Whether the isovalue is given or found. The value used is in the field array Isovalue.
  VolumeFraction:
    type: number
    default: 0.05
    min: 0
    max: 1
    when: {IsovalueMode: [Volume Fraction]}
    help: The share of the valid volume that is inside, over all ranks.
    cure: Give a share from 0 to 1, such as 0.05.
  StandardDeviations:
    type: number
    default: 1
    finite: true
    when: {IsovalueMode: [Standard Deviations]}
    help: The isovalue is the criterion's mean plus this many standard deviations, both by volume;
      for `Lambda2` and `Okubo-Weiss`, minus.
  Isovalue:
    type: number
    finite: true
    when: {IsovalueMode: [Value]}
    help: The value of the criterion at the edge of a vortex.
