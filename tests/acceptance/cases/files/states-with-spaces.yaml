why: Other tools write states with spaces and no quotes.
spec: |
  outcomes: [road]
  marginal: {network: net.bif}
  claims: {share: {event: {road: very wet}}}
files:
  net.bif: |
    network roads { }
    variable sky { type discrete [ 2 ] { heavy rain, clear }; }
    variable road { type discrete [ 2 ] { very wet, dry }; }
    probability ( sky ) { table 0.25, 0.75; }
    probability ( road | sky ) { ( heavy rain ) 0.8, 0.2; ( clear ) 0.2, 0.8; }
exit: 0
json:
  claims.0.lower: "7/20"
  claims.0.upper: "7/20"
