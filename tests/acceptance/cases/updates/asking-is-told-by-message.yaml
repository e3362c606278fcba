why: A task selector that sees only the message is told of by messages, with who sends them.
spec: |
  outcomes: [left, middle, right]
  marginal: uniform
  messages: {not right: [left, middle], not middle: [left, right]}
  tasks: {where: outcome, stay: [left]}
  task_selector: {depends_on: [message]}
command: explain --update marginal --task where
exit: 0
says:
  - "for 'left' the message is always 'not middle'; 'where' is asked always after 'not right', and never after 'not middle'"
