why: A request that timed out took longer than its cell says.
spec: |
  outcomes: {latency_ms: {range: [0, inf]}}
  observed: {file: log.csv}
  claims: {quick: {mean: latency_ms, below: 6000}}
files:
  log.csv: |
    latency_ms,timed_out
    200,False
    5000,True
exit: 3
says: ["censored: {timed_out: [True]}"]
