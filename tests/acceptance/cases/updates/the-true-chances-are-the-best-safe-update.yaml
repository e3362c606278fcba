why: With a known host Bayes' rule is valid, though no listed update is.
spec: |
  outcomes: [left, middle, right]
  marginal: uniform
  messages: {not right: [left, middle], not middle: [left, right]}
  message_selector: {rules: [{when: left, choose: {not right: 3/4}}]}
  tasks: {stay: [left]}
exit: 1
says: ["Best safe update for stay: each report's own chances", not right yes 3/7, not middle yes 1/5]
never_says: [taken together, finest safe coarsening]
