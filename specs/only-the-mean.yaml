# All that is known of a family's number of children is its mean, 1. Whatever you see of the family, you predict 0, 1
# or 2 with equal chances. Your mean is then right on average, though your chances need not be.
# After Example 1(b) of Grünwald's slides (2015). The numbers are invented.
name: Only the mean is known
outcomes: {home: [flat, house], children: [0, 1, 2]}
assume:
  - {mean: children, equals: 1}
messages:
  see: {reveal: [home]}
tasks:
  children: children
updates:
  even:
    task: children
    table:
      see(home=flat): {0: 1/3, 1: 1/3, 2: 1/3}
      see(home=house): {0: 1/3, 1: 1/3, 2: 1/3}
expect:
  even: unbiased
  marginal: unsafe
