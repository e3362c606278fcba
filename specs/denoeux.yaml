# Four investments and three states of the economy, with the payoffs of Denoeux, "Decision-making with belief
# functions: a review" (2019), and the probabilities of Martin's lectures (2022). The cautious, the bold and those
# who fear regret each pick another investment.
name: Denoeux's investments
outcomes: [x1, x2, x3]
marginal: {x1: 0.3, x2: 0.5, x3: 0.2}
decisions:
  investment:
    utility:
      f1: {x1: 37, x2: 25, x3: 23}
      f2: {x1: 49, x2: 70, x3: 2}
      f3: {x1: 4, x2: 96, x3: 1}
      f4: {x1: 22, x2: 76, x3: 25}
    expect: {marginal: safe}
