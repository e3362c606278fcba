# The axioms of von Neumann and Morgenstern (completeness, continuity, independence) hold just for expected utility.
# Each decision here has lotteries over other actions, and `safeprob decide` shows a criterion that breaks one axiom,
# while `expected` keeps all three. The coin of unknown bias is after Ellsberg; the prizes are invented.
name: Axioms for lotteries
outcomes: [heads, tails]
marginal: unknown
decisions:
  # `maximal` keeps both bets, though one pays more: it cannot compare them.
  completeness:
    utility:
      on heads: {heads: 10, tails: 0}
      on tails: {heads: 0, tails: 11}
    expect: {marginal: unsafe}
  # `maximin` prefers 10 to 5 to 0, yet the sure 5 to any lottery between 10 and 0, however seldom it gives 0.
  continuity:
    utility:
      sure 5: {heads: 5, tails: 5}
      10 or 0: {heads: 10, tails: 0}
  # `gamma_maximin` is indifferent between the two bets. Mix each evenly with `on heads`, and it no longer is.
  independence:
    utility:
      on heads: {heads: 10, tails: 0}
      on tails: {heads: 0, tails: 10}
      half of each: {heads: 5, tails: 5}
