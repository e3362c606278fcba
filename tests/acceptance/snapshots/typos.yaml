outcomes: [a, b]
marginal: uniform
tolerence: 0
expect: {naiv: safe}
