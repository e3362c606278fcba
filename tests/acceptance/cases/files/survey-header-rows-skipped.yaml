why: The rows of skip are no cases.
spec: |
  outcomes: {passed: [yes, no]}
  observed: {file: data.csv, skip: 2}
  claims: {share: {event: {passed: yes}}}
files:
  data.csv: |
    ResponseId,passed
    Response ID,Did you pass?
    "{""ImportId"":""_recordId""}","{""ImportId"":""QID7""}"
    R_a,yes
    R_b,no
    R_c,
    R_d,yes
    R_e,yes
exit: 0
json:
  claims.0.lower: "3/5"
  claims.0.upper: "4/5"
  observed.rows.skipped: 2
