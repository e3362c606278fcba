why: Where the task selector is known, the optimal update for each task is the truth given that it is asked.
spec: |
  outcomes: [late, on time]
  marginal: {late: 0.1, on time: 0.9}
  tasks: {queried: outcome, ignored: outcome}
  task_selector:
    rules:
      - {when: [late], choose: {queried: 0.9}}
      - {choose: {queried: 0.1}}
  updates: {best: {robust: log}}
  expect: {best: valid, naive: unsafe}
exit: 0
json: {verdicts.best: valid}
