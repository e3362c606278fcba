why: Naive conditioning is unsafe where an outcome has a choice of messages.
spec: |
  outcomes: [red, green, blue]
  marginal: uniform
  messages: {not blue: [red, green], not green: [red, blue]}
  tasks: {is red: [red]}
exit: 1
json: {results.0.verdict: unsafe, results.0.gap: 1/2}
says: [naive is unsafe for is red]
