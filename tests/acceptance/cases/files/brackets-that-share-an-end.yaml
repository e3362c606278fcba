why: A bracket that includes the next one's start would be filled like a gap under a claim that cuts there.
spec: |
  outcomes: {income: {range: [0, inf]}}
  observed:
    file: pay.csv
    columns:
      income: {codes: {low: 0..300, high: 300..inf}}
  claims:
    poor: {event: {income: {below: 300}}, below: 0.4}
files:
  pay.csv: |
    income
    low
    high
exit: 2
says: ["'low' and 'high' both hold 300", '"[0, 300)"']
