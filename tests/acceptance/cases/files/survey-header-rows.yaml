why: Calling the texts of a long header missing would invent cases.
spec: |
  outcomes: {passed: [yes, no]}
  observed: {file: data.csv}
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
exit: 2
says: ["`skip: 2`"]
never_says: ["`missing`"]
