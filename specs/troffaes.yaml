# A coin shows heads with a probability between 0.28 and 0.70, and there are six gambles on it (Troffaes, "Decision
# making under uncertainty using imprecise probabilities", 2007). Each criterion keeps a different set of them.
name: Troffaes' coin
outcomes: [heads, tails]
marginal: {heads: [0.28, 0.70], tails: [0.30, 0.72]}
decisions:
  gamble:
    utility:
      1: {heads: 4, tails: 0}
      2: {heads: 0, tails: 4}
      3: {heads: 3, tails: 2}
      4: {heads: 0.5, tails: 3}
      5: {heads: 2.35, tails: 2.35}
      6: {heads: 4.1, tails: -0.3}
    expect: {marginal: unsafe}
