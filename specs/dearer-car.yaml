# Monty Hall again, but the car behind door b would be a sports car, and the one behind c a very small one (the idea
# is from Grünwald's talks on safe probability; the values are invented). Pretending that the host tosses a fair coin
# keeps its promise while the cars are alike. Here it makes you stay when he opens b, which he may never do with the
# car behind a.
name: The dearer car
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
  equal cars:
    utility:
      stay: {a: 1, b: 0, c: 0}
      take b: {a: 0, b: 1, c: 0}
      take c: {a: 0, b: 0, c: 1}
    expect: {fair coin: safe}
  dearer car:
    utility:
      stay: {a: 3, b: 0, c: 0}
      take b: {a: 0, b: 10, c: 0}
      take c: {a: 0, b: 0, c: 1}
    expect: {fair coin: unsafe}
