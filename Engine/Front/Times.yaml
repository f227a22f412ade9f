summary: The properties of the filters that average over time.
properties:
  OverTime:
    type: flag
    help: Goes through the input's time steps, and holds one at a time. A step on another grid is an
      error.
  TimeRange:
    type: range
    time: instant
    default: [-.inf, .inf]
    when: OverTime
    help: The times of the steps that count, both ends included.
