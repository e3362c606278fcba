# You see x and are asked about y, but I ask "is it a?" just when it is. Given x = 1 you say 4/5, and the
# truth is 1: the question gives the answer away. After Grünwald (2013), Example 5.
name: Asked because of the outcome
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
    - {when: {y: a}, choose: {is a: 1}}
    - {choose: {is b: 1}}
expect:
  naive: {is a: unsafe}
