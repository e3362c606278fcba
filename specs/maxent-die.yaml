# All that is known of a die is that its mean is 4.5. The distribution of greatest entropy gives a six the
# chance 0.3475, where the truth is anywhere from 0 to 0.7. It is unsafe for the face, though its mean is right.
name: Maximum-entropy die
outcomes: {face: 1..6}
assume:
  - {mean: face, equals: 4.5}
expect:
  marginal: unsafe
