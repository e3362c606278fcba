# You pick door a, and the host opens another. Pretending that he tosses a fair coin gives wrong probabilities, yet
# acting on them yields just what they promise, and no rule does better in the worst case (Grünwald, "Safe
# probability", 2018). Naive conditioning keeps its promises too, but they are poor ones.
name: Monty Hall's doors
outcomes: [a, b, c]
marginal: uniform
messages:
  opens c: [a, b]
  opens b: [a, c]
updates:
  fair coin: {pretend: uniform}
expect:
  fair coin: unsafe
decisions:
  which door:
    utility:
      stay: {a: 1, b: 0, c: 0}
      take b: {a: 0, b: 1, c: 0}
      take c: {a: 0, b: 0, c: 1}
    expect: {naive: safe, fair coin: safe}
  forecast:
    loss: log
    expect: {naive: safe, fair coin: safe}
  bets:
    loss: log
    odds: {a: 3, b: 2, c: 6}
    expect: {fair coin: safe}
