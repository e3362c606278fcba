why: A lone task is always asked, so an unknown task selector would pass as if asking told nothing.
spec: |
  outcomes: [a, b]
  marginal: uniform
  tasks: {first: [a]}
  task_selector: unknown
exit: 2
says: ["the task selector always asks it"]
