# The usual solution of Monty Hall pretends that the host tosses a fair coin when he has a choice.
# That is safe for "is the car behind my door?" whatever he really does. For the car's position it is not,
# but it is pivotal: the door that it gives 2/3 hides the car two times in three.
name: Monty Hall, pretending a fair coin
outcomes: {door: [a, b, c]}
marginal: uniform
messages:
  opens c: [a, b]
  opens b: [a, c]
tasks:
  car behind a: [a]
  which door: door
updates:
  fair coin: {pretend: uniform}
expect:
  fair coin: {car behind a: safe, which door: pivotal}
