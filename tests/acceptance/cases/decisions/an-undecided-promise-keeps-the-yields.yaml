why: What a rule yields, and how it compares with other rules, do not depend on its promise.
spec: |
  outcomes: [left, middle, right]
  marginal: uniform
  messages: {not right: [left, middle], not middle: [left, right]}
  tasks: {where: outcome, stay: [left]}
  task_selector: {depends_on: [message]}
  decisions:
    pick:
      task: where
      promise: joint
      utility:
        l: {left: 1, middle: 0, right: 0}
        m: {left: 0, middle: 3, right: 0}
        r: {left: 0, middle: 0, right: 1}
command: decide
exit: 0
says: ["naive - [1/2, 3] undecided yes no"]
