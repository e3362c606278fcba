why: A range of codes is no measurement.
spec: |
  outcomes: {height: [short, tall]}
  observed: {file: data.csv, missing: [995..999], columns: {height: {bins: {short: [100, 170], tall: [170, inf]}}}}
  claims: {share: {event: {height: tall}}}
files:
  data.csv: |
    height
    150
    161.5
    182
    997
    1000
exit: 0
json:
  claims.0.lower: "2/5"
  claims.0.upper: "3/5"
