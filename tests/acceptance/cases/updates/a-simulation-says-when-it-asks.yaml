why: Only the rounds in which the task is asked count, so the page says which those are.
spec: |
  outcomes: [left, middle, right]
  marginal: uniform
  messages: {not right: [left, middle], not middle: [left, right]}
  tasks: {where: outcome, stay: [left]}
  task_selector: {depends_on: [message]}
  updates: {fair: {pretend: uniform}}
command: simulate --update fair --task where
exit: 0
says: ["'where' is asked always after 'not right', and never after 'not middle'"]
