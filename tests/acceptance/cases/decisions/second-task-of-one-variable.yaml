why: Two tasks about the same variable are asked in different cases, and listed actions follow the one that they name.
command: decide
spec: |
  outcomes: [rain, dry]
  marginal: {rain: 1/4, dry: 3/4}
  tasks: {morning: outcome, evening: outcome}
  task_selector:
    rules:
      - {when: [rain], choose: {evening: 1}}
      - {when: [dry], choose: {evening: 1/3}}
  decisions:
    evening: {task: evening, loss: {walk: {rain: 4, dry: 0}, bus: {rain: 3/2, dry: 3/2}}}
    morning: {task: morning, loss: {walk: {rain: 4, dry: 0}, bus: {rain: 3/2, dry: 3/2}}}
    always: {loss: {walk: {rain: 4, dry: 0}, bus: {rain: 3/2, dry: 3/2}}}
exit: 0
json:
  decisions.0.given_task: evening
  decisions.0.updates.naive.upper: "2"
  decisions.0.updates.naive.decision_safety: unsafe
  decisions.0.criteria.expected: [bus]
  decisions.1.updates.naive.decision_safety: conservative
  decisions.2.given_task: null
  decisions.2.updates.naive.decision_safety: safe
says: ["the cases in which the task 'evening' is asked", "over all cases, as this decision names no `task`"]
