why: By declared order a median of 1 would be "at least 4".
spec: |
  outcomes: {stars: [5, 4, 3, 2, 1]}
  observed: {file: data.csv}
  claims: {liked: {median: stars, at_least: 4}}
files:
  data.csv: "stars\n1\n1\n5\n"
exit: 2
says: [rising order]
