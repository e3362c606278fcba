# After 59 ones in 98 bits, Laplace's rule of succession says that the next is a one with chance 60/100. Suppose that
# this is the long-run frequency, but that a bit may depend on the last in any way. The rule is then safe for bets that
# are placed whatever came last, and unsafe for a guess that is asked only after a one: the chance may then be as low
# as 1/3. After the opening of Grünwald's slides (2015). The numbers are invented.
name: Laplace's rule on bits that are not Bernoulli
outcomes: {last: [0, 1], next: [0, 1]}
assume:
  - {event: {last: 1}, equals: 3/5}
  - {event: {next: 1}, equals: 3/5}
messages:
  see: {reveal: [last]}
tasks:
  bet: {next: 1}
  guess after a one: {next: 1}
  guess after a zero: {next: 1}
task_selector:
  rules:
    - {when: {last: 1}, choose: {bet: 1/2, guess after a one: 1/2}}
    - {when: {last: 0}, choose: {bet: 1/2, guess after a zero: 1/2}}
updates:
  laplace:
    table:
      see(last=0): {0: {0: 40/100, 1: 60/100}}
      see(last=1): {1: {0: 40/100, 1: 60/100}}
expect:
  laplace: {bet: safe, guess after a one: unsafe}
