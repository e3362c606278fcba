why: A column may hold the word Total as a plain value.
spec: |
  outcomes: {passed: [yes, no]}
  observed: {file: data.csv}
  claims: {share: {event: {passed: yes}}}
files:
  data.csv: |
    surgery,passed
    Total,yes
    Partial,no
    Total,
    Total,yes
exit: 0
json:
  claims.0.lower: "1/2"
  claims.0.upper: "3/4"
