why: No update is proved best for a task that is never asked.
command: robust --task first
spec: |
  outcomes: [a, b]
  marginal: uniform
  tasks: {first: [a], second: [b]}
  task_selector: {rules: [{choose: {first: 0}}]}
exit: 3
json: {robust.0.value: null}
says: [this task is never asked]
