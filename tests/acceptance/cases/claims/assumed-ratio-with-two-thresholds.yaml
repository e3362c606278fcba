why: Both ends of an assumed ratio narrow the bounds.
spec: |
  outcomes: {group: [a, b], ill: [yes, no]}
  observed: {file: data.csv, count: n}
  assume: [{event: {ill: yes}, given: {group: b}, versus: {group: a}, compare: ratio, at_least: 0.9, at_most: 1.1}]
  claims: {rate: {event: {ill: yes}, given: {group: b}}}
files:
  data.csv: "group,ill,n\na,yes,1\na,no,1\nb,yes,1\nb,no,1\nb,,2\n"
exit: 0
json: {claims.0.lower: 9/20, claims.0.upper: 11/20}
