# A fraud model's log, in which some cases have no label. The model is calibrated over all cases, but its
# probabilities are too low where staff consult it, so acting on them there costs more than it promises.
# The log is invented.
name: Fraud log
outcomes: {consulted: [yes, no], fraud: [yes, no], p: {range: [0, 1]}}
observed: {file: fraud-log.csv, count: cases, confidence: 0.95}
tasks:
  on request: {predict: {fraud: yes}, when: {consulted: yes}}
updates:
  model: {forecast: p}
tolerance: 0.05
expect: {model: unsafe}
decisions:
  investigate:
    task: on request
    loss: {look: {yes: 1, no: 1}, pay: {yes: 5, no: 0}}
    expect: {model: unsafe}
