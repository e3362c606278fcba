why: Files that were pasted together repeat their header.
spec: |
  outcomes: {passed: [yes, no]}
  observed: {file: data.csv}
  claims: {share: {event: {passed: yes}}}
files:
  data.csv: |
    passed
    yes
    no
    yes
    passed
    no
exit: 2
says: ["data.csv:5:1", "repeats the header"]
