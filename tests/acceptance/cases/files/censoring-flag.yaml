why: Two of five leave before month 6 and one of the other three dies, so Kaplan-Meier's survival is 2/3, not 2/5.
spec: |
  outcomes: {month: {range: [0, inf]}}
  observed: {file: data.csv, columns: {month: {censored: {left: yes}}}}
  message_selector: {bias: 1}
  claims: {survives: {event: {month: {above: 6}}, above: 0.6}}
files:
  data.csv: |
    month,left
    1,yes
    2,yes
    4,no
    8,no
    9,no
exit: 0
json: {claims.0.lower: 0.6666667, claims.0.upper: 0.6666667}
