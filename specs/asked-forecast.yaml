# One part in ten is faulty. An inspector who has seen the part asks for a forecast about at least half of the faulty
# ones, and a fifth to a quarter of the sound ones (invented figures). The base rate keeps its promise over all parts,
# and breaks it on those that it is asked about. The worst-case optimal forecast for those never does worse.
name: Forecasts on request
outcomes: [faulty, sound]
marginal: {faulty: 0.1, sound: 0.9}
tasks:
  asked: [faulty]
  not asked: [faulty]
task_selector:
  rules:
    - {when: [faulty], choose: {asked: [0.5, 1]}}
    - {when: [sound], choose: {asked: [0.2, 0.25]}}
updates:
  cautious: {robust: brier}
expect:
  cautious: unsafe
decisions:
  every part:
    loss: brier
    expect: {naive: safe}
  on request:
    loss: brier
    task: asked
    expect: {naive: unsafe, cautious: conservative}
