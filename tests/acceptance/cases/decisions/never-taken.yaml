why: A gate on a decision whose task is never asked would test nothing.
spec: |
  outcomes: [a, b]
  marginal: uniform
  tasks: {first: [a], second: [b]}
  task_selector: {rules: [{choose: {first: 0}}]}
  decisions:
    guess: {loss: log, task: first, expect: {naive: safe}}
exit: 2
json: {errors.0.line: 6}
says: [its task is never asked]
