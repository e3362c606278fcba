why: A decision about a task is judged on the cases in which the task is asked, under `check` too.
spec: |
  outcomes: [late, on time]
  marginal: {late: 0.1, on time: 0.9}
  tasks: {queried: [late], ignored: [late]}
  task_selector:
    rules:
      - {when: [late], choose: {queried: 1}}
      - {choose: {queried: 0}}
  decisions:
    reply: {loss: brier, task: queried, expect: {naive: safe}}
exit: 1
json: {gates.0.found: unsafe}
says: ["when asked, it promises 0.18 and yields 1.62"]
never_says: [taken as fixed]
