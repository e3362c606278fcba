why: A claim about cases of which there may be none does not hold.
spec: |
  outcomes: {arm: [new, old], healed: [yes, no]}
  observed: {file: data.csv}
  claims: {heals: {event: {healed: yes}, given: {arm: new}, at_least: 0.99}}
files:
  data.csv: |
    arm,healed
    old,no
    old,yes
    ,yes
exit: 1
json:
  claims.0.verdict: unproven
  claims.0.holds: false
  claims.0.tipping.status: never
says:
  - "No case is known to be among those given"
