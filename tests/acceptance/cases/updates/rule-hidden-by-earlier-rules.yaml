why: A rule that is never reached would leave the selector narrower than its author meant.
spec: |
  outcomes: [a, b, c]
  marginal: uniform
  messages: {left: [a, b], right: [a, c]}
  message_selector: {rules: [{when: a, choose: {left: 0.5}}, {when: a, choose: {left: 0.9}}]}
exit: 2
says: ["this rule never applies"]
