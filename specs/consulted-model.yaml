# A fraud model is calibrated on all claims, but staff consult it mostly about claims that they find odd,
# and they see things that its score does not. On the claims that it is asked about, its probabilities are too
# low. Were it consulted by its score alone, they would be right. The counts are invented.
name: A model consulted only on some cases
outcomes:
  score: [low, high]
  odd: [yes, no]
  fraud: [yes, no]
marginal:
  weights:
    low: {yes: {yes: 12, no: 68}, no: {yes: 4, no: 716}}
    high: {yes: {yes: 50, no: 30}, no: {yes: 30, no: 90}}
messages:
  model: {reveal: [score]}
tasks:
  consulted: {fraud: yes}
  not consulted: {fraud: yes}
task_selector:
  depends_on: [odd]
  rules:
    - {when: {odd: yes}, choose: {consulted: [0.6, 0.9]}}
    - {when: {odd: no}, choose: {consulted: [0.05, 0.2]}}
expect:
  naive: {consulted: unsafe}
