why: Smoothing has nothing to shape where the marginal is known, and the report says so.
spec: |
  outcomes: [red, blue]
  marginal: {red: 3/4, blue: 1/4}
  messages: {red: [red], blue: [blue]}
  observed: {counts: {red: 3, blue: 1}, smoothing: 5}
exit: 0
says: ["`smoothing` changes nothing here"]
never_says: [Smoothing adds]
