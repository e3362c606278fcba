# You see x, and I ask "is it a?" just when x = 1. The question tells you nothing that you did not see,
# so conditioning gives the true probability. After Grünwald (2013), Example 5.
name: Asked because of what you saw
outcomes: {x: [0, 1], y: [a, b, c]}
marginal:
  0: {b: 9/40, c: 1/40}
  1: {a: 3/5, b: 1/10, c: 1/20}
messages:
  see: {reveal: [x]}
tasks:
  is a: {y: a}
  is b: {y: b}
task_selector:
  rules:
    - {when: {x: 1}, choose: {is a: 1}}
    - {choose: {is b: 1}}
expect:
  naive: valid
