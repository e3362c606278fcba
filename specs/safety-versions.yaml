# Monty Hall with a car worth 3 behind door b, and 1 elsewhere (invented values). Pretending that the host tosses a
# fair coin promises 4/3 by that coin's own chances, and always yields 4/3: safe in the joint version of decision
# safety. Its promises for the two reports are 2 and 2/3, and a host who favours one door averages them to as much as
# 14/9: unsafe in the conditional version. A table has no chances for the reports, so it is held to that one.
# The versions are from Grünwald's slides "Safe probability" (2021). Try `safeprob decide`.
name: Versions of decision safety
outcomes: [a, b, c]
marginal: uniform
messages:
  opens c: [a, b]
  opens b: [a, c]
updates:
  fair coin: {pretend: uniform}
  written out:
    table:
      opens c: {a: 1/3, b: 2/3}
      opens b: {a: 1/3, c: 2/3}
expect:
  fair coin: unsafe
  written out: unsafe
decisions:
  which door:
    utility:
      stay: {a: 1, b: 0, c: 0}
      take b: {a: 0, b: 3, c: 0}
      take c: {a: 0, b: 0, c: 1}
    expect: {fair coin: safe, written out: unsafe, naive: conservative}
  report by report:
    utility:
      stay: {a: 1, b: 0, c: 0}
      take b: {a: 0, b: 3, c: 0}
      take c: {a: 0, b: 0, c: 1}
    promise: conditional
    expect: {fair coin: unsafe}
