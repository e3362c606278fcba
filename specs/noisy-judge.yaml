# An automatic judge marked the answers of two models. It fails 2% to 5% of the right answers and passes 5% to 15% of
# the wrong ones, perhaps at different rates for the two. The new model is better all the same. The data are invented.
name: Noisy judge
outcomes: {model: [new, old], right: [yes, no]}
observed:
  file: noisy-judge.csv
  count: answers
  confidence: 0.95
  columns:
    right: {name: judged, errors: {yes: {no: [0.02, 0.05]}, no: {yes: [0.05, 0.15]}}}
claims:
  better: {event: {right: yes}, given: {model: new}, versus: {model: old}, above: 0}
