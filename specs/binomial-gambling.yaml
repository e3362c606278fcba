# Bet on each of 100 tosses in turn, as a posterior advises. Whatever the tosses, Laplace's prior ends at most
# ln 101 = 4.6151 nats behind the best fixed bet, and Jeffreys' 2.8762. An invented run of 70 heads multiplies
# Laplace's capital by 427.3. Good for bets, neither gives intervals that keep their level.
name: Betting on 100 tosses
inference:
  model: {binomial: 100}
  data: 70
  methods: [laplace, jeffreys]
expect:
  laplace: {coverage: unsafe}
  jeffreys: {coverage: unsafe}
