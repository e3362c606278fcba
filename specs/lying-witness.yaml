# 15% of the cabs in a town are blue. A witness names a cab's colour, and is wrong up to one time in five.
# Taking "blue" at its word is unsafe: the chance that the cab is blue may be as low as 12/29.
# After the taxi problem of Tversky and Kahneman, in which the witness is wrong exactly one time in five.
name: A witness who can be wrong
outcomes: [blue, green]
marginal: {blue: 15%, green: 85%}
messages:
  says blue: {when: [blue], wrong: [0, 0.2]}
  says green: {when: [green], wrong: [0, 0.2]}
tasks:
  cab is blue: [blue]
expect:
  naive: unsafe
  marginal: safe
