# Before Slovenia's 1990 plebiscite, 2,074 people were asked whether they would attend and whether they
# favoured independence. Staying at home counted as a no. The real vote was 0.885.
# Counts from Rubin, Stern and Vehovar (1995).
name: Slovenian plebiscite
outcomes: {attend: [yes, no], independence: [yes, no]}
observed:
  file: slovenia.csv
  count: n
  missing: [don't know]
claims:
  majority: {event: {attend: yes, independence: yes}, above: 0.5}
