why: A comma may part items, or belong to one.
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
    6,"Cat, but not mine"
exit: 2
says: ["data.csv:7:2", "`separator`"]
