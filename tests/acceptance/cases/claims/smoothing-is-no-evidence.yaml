why: Smoothing would lift a rate of 1 in 25 above the threshold.
spec: |
  outcomes: {ward: [east, west], fell: [yes, no]}
  observed: {file: data.csv, count: n, smoothing: 2}
  message_selector: {bias: 1.5}
  claims: {frequent: {event: {fell: yes}, above: 0.05}}
files:
  data.csv: |
    ward,fell,n
    east,yes,1
    east,no,24
    east,,25
    west,yes,1
    west,no,24
    west,,25
exit: 1
json:
  claims.0.lower: 31/925
  claims.0.upper: 21/425
  claims.0.estimate: 1/25
  claims.0.verdict: refuted
