why: A code for everything else must not swallow a second header row.
spec: |
  outcomes: {pet: [cat, other]}
  observed: {file: data.csv, columns: {pet: {otherwise: other}}}
  claims: {share: {event: {pet: other}}}
files:
  data.csv: |
    id,pet
    Your number,Which pet do you have?
    1,cat
    2,newt
    3,cat
exit: 2
says: ["data.csv:2:1", "`skip: 1`"]
