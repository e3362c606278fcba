why: A ratio whose divisor can pass through 0 is unbounded, and no filling is said to give infinity.
spec: |
  outcomes: {arm: [a, b], gain: {range: [-5, 5]}}
  observed: {file: data.csv}
  claims: {ratio: {mean: gain, given: {arm: a}, versus: {arm: b}, compare: ratio, above: -100}}
files:
  data.csv: "arm,gain\na,-2\nb,-1\nb,\n"
exit: 1
json: {claims.0.lower: "-inf", claims.0.verdict: unproven, claims.0.counterexample: null}
says: [divisor can be 0]
