why: A mistyped item would be ticked by nobody.
spec: |
  outcomes: {cat: [yes, no]}
  observed: {file: data.csv, columns: {cat: {name: pets, contains: Cats}}}
  claims: {share: {event: {cat: yes}, below: 0.3}}
files:
  data.csv: |
    id,pets
    1,Cat; Dog
    2,Catfish
    3,Dog;cat
    4,
    5,Dog
exit: 2
says: ["no cell of 'pets' lists 'Cats'"]
