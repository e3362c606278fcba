why: Each side takes its own extreme.
spec: |
  outcomes: {arm: [drug, placebo], cured: [yes, no]}
  observed: {file: data.csv, count: n}
  claims:
    risk: {event: {cured: yes}, given: {arm: drug}, versus: {arm: placebo}, compare: ratio, above: 1}
    odds: {event: {cured: yes}, given: {arm: drug}, versus: {arm: placebo}, compare: odds ratio, at_least: 1}
files:
  data.csv: |
    arm,cured,n
    drug,yes,30
    drug,no,10
    drug,,10
    placebo,yes,20
    placebo,no,20
    placebo,,10
exit: 1
json:
  claims.0.lower: "1"
  claims.0.upper: "2"
  claims.0.verdict: unproven
  claims.0.cases: 100
  claims.0.incomplete: 20
  claims.1.lower: "1"
  claims.1.upper: "6"
  claims.1.verdict: holds
says:
  - "at least 1 of the 10 cases of 'arm=drug, cured=?' had cured=yes"
  - "about these cases only"
never_says:
  - "report"
  - "update"
  - "task"
