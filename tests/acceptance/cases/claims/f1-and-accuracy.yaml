why: Unlabelled cases move F1's numerator and its denominator.
spec: |
  outcomes: {guess: [yes, no], truth: [yes, no]}
  observed: {file: data.csv, count: n}
  claims:
    f1: {f1: {predicted: {guess: yes}, actual: {truth: yes}}, above: 0.9}
    accuracy: {event: {guess: {same_as: truth}}}
files:
  data.csv: |
    guess,truth,n
    yes,yes,40
    yes,no,10
    yes,,10
    no,yes,5
    no,no,25
    no,,10
exit: 1
json:
  claims.0.lower: 16/23
  claims.0.upper: 20/23
  claims.0.verdict: refuted
  claims.1.lower: 13/20
  claims.1.upper: 17/20
  claims.1.verdict: null
