why: Gaps stay gaps beside a code for everything else.
spec: |
  outcomes: {pet: [cat, other]}
  observed: {file: data.csv, missing: [DK], columns: {pet: {otherwise: other}}}
  claims: {share: {event: {pet: other}}}
files:
  data.csv: |
    pet
    cat
    newt
    dog
    DK
    NA
exit: 0
json:
  claims.0.lower: "2/5"
  claims.0.upper: "4/5"
says: ["'dog', 'newt'"]
