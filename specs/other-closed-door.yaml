# In Monty Hall, "the other closed door" is b or c, depending on what the host opens. So the task speaks of the
# message. Pretending a fair coin says 2/3, which is safe for every host, though not right for each door alone.
# After Definition 2 of Grünwald's slides (2015).
name: The other closed door
outcomes: {car: [a, b, c]}
marginal: uniform
messages:
  opens c: [a, b]
  opens b: [a, c]
tasks:
  switching wins: [{message: opens c, car: b}, {message: opens b, car: c}]
updates:
  fair coin: {pretend: uniform}
expect:
  naive: unsafe
  fair coin: safe
