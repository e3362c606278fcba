# Two messages of three outcomes that share one: no graph, and no matroid. For every such connected structure without
# nested messages, some marginal makes the worst selectors for log and Brier loss differ (van Ommen, Koolen, Feenstra
# and Grünwald, "Robust probability updating", 2016). These invented weights do, as `safeprob robust` says.
# With `--set marginal=uniform`, one selector is worst for both.
name: Two triples
outcomes: [a, b, c, d, e]
marginal: {weights: {a: 1, b: 5, c: 6, d: 3, e: 3}}
messages:
  left: [a, b, c]
  right: [c, d, e]
updates:
  best for log: {robust: log}
  best for Brier: {robust: brier}
expect:
  best for log: unsafe
  best for Brier: unsafe
