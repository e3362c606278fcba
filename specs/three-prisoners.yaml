# One of three prisoners will be pardoned. A asks the warden to name one of the other two who will not be.
# The warden says "B", and A reckons that his chance has risen to 1/2. If A is the lucky one, the warden
# chooses whom to name, so A's chance is anywhere from 0 to 1/2. Only its average is sure to stay 1/3.
name: Three prisoners
outcomes: {pardoned: [A, B, C]}
marginal: uniform
messages:
  names B: [A, C]
  names C: [A, B]
tasks:
  A is pardoned: [A]
expect:
  naive: unsafe
  marginal: safe
