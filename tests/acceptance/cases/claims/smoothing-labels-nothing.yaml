why: No flagged case has a label, so nothing is known of them, however much is smoothed.
spec: |
  outcomes: {flagged: [yes, no], spam: [yes, no]}
  observed: {file: data.csv, count: n, smoothing: 0.01}
  message_selector: {bias: 1.5}
  claims: {precision: {event: {spam: yes}, given: {flagged: yes}, at_most: 0.65}}
files:
  data.csv: |
    flagged,spam,n
    yes,,40
    no,yes,25
    no,no,60
exit: 1
json:
  claims.0.lower: "0"
  claims.0.upper: "1"
  claims.0.estimate: null
  claims.0.verdict: unproven
says:
  - "do not determine an at-random figure"
