why: An offer that nobody asked for must not optimise once for each of a thousand classes of the task selector.
spec: |
  outcomes: {v: 1..10, w: 1..10, x: 1..10, z: 1..10}
  marginal: uniform
  messages: {all: {reveal: [v, w, x]}, some: {reveal: [v, w]}}
  tasks: {x: x, z: z}
  task_selector: {depends_on: [report]}
exit: 1
json: {verdicts.naive: unsafe, best_safe: []}
