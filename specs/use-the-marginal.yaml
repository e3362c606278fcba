# The distribution of a family's number of children is known, but not how it relates to the home that you see. Any
# prediction that ignores the home and has the right mean is unbiased. Only the marginal also gets the chances right
# on average. After Example 1(c) of Grünwald's slides (2015). The numbers are invented.
name: Use the marginal
outcomes: {home: [flat, house], children: [0, 1, 2]}
assume:
  - {event: {children: 0}, equals: 1/4}
  - {event: {children: 1}, equals: 1/2}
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
  marginal: right_on_average
