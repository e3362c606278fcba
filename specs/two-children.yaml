# A parent of two mentions having a boy. The textbook chance of two boys is 1/3, but that assumes that a
# parent of a boy and a girl always mentions the boy. Without that, it is anywhere from 1/3 to 1.
name: Two children
outcomes: [two boys, mixed, two girls]
marginal: {two boys: 1/4, mixed: 1/2, two girls: 1/4}
messages:
  a boy: [two boys, mixed]
  a girl: [mixed, two girls]
tasks:
  both are boys: [two boys]
expect:
  naive: unsafe
  marginal: safe
