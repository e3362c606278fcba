why: Under `depends_on`, a rule that gives one message all the chance rules out the class's other messages.
spec: |
  outcomes: {coin: [heads, tails], light: [red, green]}
  marginal: uniform
  messages:
    hint: [{coin: heads, light: red}, {coin: tails, light: green}]
    told: {reveal: [coin]}
  message_selector:
    depends_on: [coin, light]
    rules: [{when: {coin: tails}, choose: {told: 1}}]
  tasks: {coin: coin}
exit: 1
json: {results.0.verdict: unsafe, results.0.gap: 1/2}
says: [naive is unsafe for coin]
