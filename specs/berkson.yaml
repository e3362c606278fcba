# Berkson's paradox. Two diseases are independent, and either one puts a person in hospital. A doctor there sees
# whether a patient has the first, and is asked about the second. Its base rate of 1/10 is then unsafe:
# a patient without the first must have the second. The rates are invented.
name: Berkson's paradox
outcomes: {first: [yes, no], second: [yes, no]}
marginal: {yes: {yes: 0.01, no: 0.09}, no: {yes: 0.09, no: 0.81}}
messages:
  sees: {reveal: [first]}
tasks:
  in town: {second: yes}
  in hospital: {predict: {second: yes}, when: [{first: yes}, {second: yes}]}
updates:
  finest: {coarsen: finest}
expect:
  naive: {in town: valid, in hospital: unsafe}
  finest: valid
