# An urn holds 30 red balls, and 60 that are black or yellow in an unknown proportion (Ellsberg 1961). Most people
# bet on red rather than black, and on black or yellow rather than red or yellow. No single distribution explains
# both choices; looking at the worst case (gamma_maximin) does.
name: Ellsberg's urn
outcomes: [red, black, yellow]
marginal: {red: 1/3, black: [0, 2/3], yellow: [0, 2/3]}
decisions:
  first bet:
    utility:
      red: {red: 100, black: 0, yellow: 0}
      black: {red: 0, black: 100, yellow: 0}
    expect: {marginal: unsafe}
  second bet:
    utility:
      red or yellow: {red: 100, black: 0, yellow: 100}
      black or yellow: {red: 0, black: 100, yellow: 100}
    expect: {marginal: unsafe}
