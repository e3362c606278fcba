why: With no column that is always filled, an empty last row has two readings.
spec: |
  outcomes: {passed: [yes, no]}
  observed: {file: data.csv}
  claims: {share: {event: {passed: yes}}}
files:
  data.csv: |
    passed,note
    yes,
    ,late
    no,
    ,
exit: 2
says: ["data.csv:5:1", "`empty_rows: cases`"]
