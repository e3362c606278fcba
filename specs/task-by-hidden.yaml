# I ask "is it a?" just when x = 1, but you do not see x. You say 3/5, the marginal, and the truth is 4/5.
# Even ignoring all evidence assumes something. After Grünwald (2013), Example 5.
name: Asked because of what you did not see
outcomes: {x: [0, 1], y: [a, b, c]}
marginal:
  0: {b: 9/40, c: 1/40}
  1: {a: 3/5, b: 1/10, c: 1/20}
tasks:
  is a: {y: a}
  is b: {y: b}
task_selector:
  rules:
    - {when: {x: 1}, choose: {is a: 1}}
    - {choose: {is b: 1}}
expect:
  marginal: {is a: unsafe}
