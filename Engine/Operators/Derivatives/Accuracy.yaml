summary: The properties of the filters that differentiate.
shared: true
properties:
  Order:
    group: Accuracy
    type: int
    choices: [2, 4, 6, 8]
    default: 2
    help: The order of accuracy of derivatives, where a sample has enough valid neighbours.
  EdgeOrder:
    type: int
    choices: [1, 2, 4, 6, 8]
    default: 2
    panel: advanced
    help: The order of accuracy beside edges and invalid samples, at most `Order`. 1 gives the edge
      values of ParaView's Gradient.
