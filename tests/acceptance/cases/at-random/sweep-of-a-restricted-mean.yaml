why: No shift moves a restricted mean past its cap, and none moves a case that was censored after it.
spec: |
  outcomes: {t: {range: [0, inf]}}
  observed: {file: data.csv, columns: {t: {censored: {status: 0}}}}
  claims: {c: {mean: t, up_to: 10, above: 5}}
files:
  data.csv: |
    t,status
    2,0
    4,1
    12,1
    15,0
command: sweep --given 1,4
exit: 0
says: [passing `up_to` among the 1 missing, "8.333"]
