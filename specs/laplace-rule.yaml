# After 59 ones in 98 bits, Laplace's rule of succession says that the next is a one with chance 60/100. Suppose that
# this is the long-run frequency, but that a bit may depend on the last in any way. The rule is then safe for bets that
# are placed whatever came last, and unsafe for a guess that is asked only after a one: the chance may then be as low
# as 1/3. So Kelly bets grow as promised, and those guesses are wrong more often than promised.
# After the opening of Grünwald's slides (2015). The numbers are invented.
name: Laplace's rule on bits that are not Bernoulli
outcomes: {last: [0, 1], next: [0, 1]}
assume:
  - {event: {last: 1}, equals: 3/5}
  - {event: {next: 1}, equals: 3/5}
messages:
  see: {reveal: [last]}
tasks:
  bet: {next: 1}
  guess after a one: {predict: {next: 1}, when: {last: 1}}
updates:
  laplace:
    table:
      see(last=0): {0: {0: 40/100, 1: 60/100}}
      see(last=1): {1: {0: 40/100, 1: 60/100}}
decisions:
  gambling: {task: bet, loss: log, odds: {yes: 2, no: 2}, expect: {laplace: safe}}
  guessing always: {task: bet, loss: zero-one, expect: {laplace: safe}}
  guessing after a one: {task: guess after a one, loss: zero-one, expect: {laplace: unsafe}}
expect:
  laplace: {bet: safe, guess after a one: unsafe}
