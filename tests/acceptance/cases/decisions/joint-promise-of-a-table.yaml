why: An update without a joint meets the joint version only where its promise is one number under every member.
command: decide
spec: |
  outcomes: [a, b, c]
  marginal: uniform
  messages: {opens c: [a, b], opens b: [a, c]}
  decisions:
    door:
      utility: {stay: {a: 1, b: 0, c: 0}, take b: {a: 0, b: 3, c: 0}}
      promise: joint
      expect: {marginal: safe, naive: safe}
exit: 3
json:
  decisions.0.updates.marginal.decision_safety: safe
  decisions.0.updates.naive.decision_safety: undecided
says: [it has no joint of its own]
