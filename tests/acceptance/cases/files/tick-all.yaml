why: An item matches whole, wherever it stands in the list.
spec: |
  outcomes: {cat: [yes, no]}
  observed: {file: data.csv, columns: {cat: {name: pets, contains: Cat}}}
  claims: {share: {event: {cat: yes}}}
files:
  data.csv: |
    id,pets
    1,Cat; Dog
    2,Catfish
    3,Dog;cat
    4,
    5,Dog
exit: 0
json:
  claims.0.lower: "2/5"
  claims.0.upper: "3/5"
