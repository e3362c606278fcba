why: Eight weighted people are eight cases, however large their weights, and the report names `count`.
spec: |
  outcomes: {owns: [yes, no]}
  observed: {file: poll.csv, weight: people, confidence: 0.95}
  claims: {most: {event: {owns: yes}, above: 0.5}}
files:
  poll.csv: |
    owns,people
    yes,500
    yes,500
    yes,500
    yes,500
    yes,500
    no,500
    no,500
    no,500
exit: 1
json:
  claims.0.verdict: unproven
  claims.0.confidence.method: Korn-Graubard
  claims.0.confidence.df: 7.0
  claims.0.confidence.effective_size: 7.0
says: ["name the column under `count`"]
