why: A row of question texts is recognised without a mark of its tool.
spec: |
  outcomes: {passed: [yes, no]}
  observed: {file: data.csv}
  claims: {share: {event: {passed: yes}}}
files:
  data.csv: |
    age,passed
    in years,Did you pass?
    15,yes
    16,no
    15,yes
exit: 2
says: ["data.csv:2:2", "`skip: 1`"]
never_says: ["`missing`"]
