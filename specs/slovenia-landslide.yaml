# The Slovenian survey again. A vote of at least 85% does not follow from the answers alone, but it does if
# saying "don't know" shifts the odds by no more than a factor of 2. It tips at 5.66.
# Counts from Rubin, Stern and Vehovar (1995).
name: Slovenian landslide
outcomes: {attend: [yes, no], independence: [yes, no]}
observed:
  file: slovenia.csv
  count: n
  missing: [don't know]
message_selector: {bias: 2}
claims:
  landslide: {event: {attend: yes, independence: yes}, at_least: 0.85}
