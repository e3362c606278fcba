why: A site without controls is unproven, and does not pass by being left out.
spec: |
  outcomes: {site: [east, west, north], arm: [new, old], healed: [yes, no]}
  observed: {file: data.csv, count: n}
  claims: {better: {event: {healed: yes}, given: {arm: new}, versus: {arm: old}, above: 0, by: [site]}}
files:
  data.csv: |
    site,arm,healed,n
    east,new,yes,9
    east,old,no,8
    east,old,,1
    west,new,yes,5
exit: 1
json:
  claims.0.name: "better [site=east]"
  claims.0.verdict: holds
  claims.0.lower: 8/9
  claims.1.name: "better [site=west]"
  claims.1.verdict: unproven
never_says:
  - "north"
