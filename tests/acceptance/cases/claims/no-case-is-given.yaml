why: A label that a sample lacks is no mistake in the spec, and nothing is proved of it.
spec: |
  outcomes: {arm: [new, old], healed: [yes, no]}
  observed: {file: data.csv, confidence: 0.95}
  claims: {heals: {event: {healed: yes}, given: {arm: new}, at_least: 0.5}}
files:
  data.csv: "arm,healed\nold,no\nold,yes\n"
exit: 1
json: {claims.0.verdict: unproven, claims.0.lower: null}
says: [No case is known to be among those given]
