# Vitamin A was offered at random, and a fifth of the children who were offered it did not take it. The offer is an
# instrument, which bounds the effect of taking it on survival (Balke and Pearl, 1997). The counts are those of
# Sommer and Zeger (1991), as they are usually quoted.
name: Vitamin A with noncompliance
outcomes: {offered: [yes, no], took: [yes, no], untreated: [lives, dies], treated: [lives, dies]}
derived:
  fate:
    lives: [{took: no, untreated: lives}, {took: yes, treated: lives}]
    dies: [{took: no, untreated: dies}, {took: yes, treated: dies}]
assume:
  - {independent: [offered, [untreated, treated]]}
observed: {file: vitamin-a.csv, count: children, columns: {untreated: unobserved, treated: unobserved, fate: {}}}
claims:
  effect: {event: {treated: lives}, minus: {event: {untreated: lives}}, below: 0.01}
