# A survey with weights, strata and clusters asked 480 people about a new tram line. A majority supports it,
# whatever those who gave no answer think, and with sampling error allowed for. The data are invented.
name: Tram survey
outcomes:
  support: [no, yes]
observed:
  file: tram-survey.csv
  missing: [refused, don't know]
  weight: weight
  strata: stratum
  cluster: psu
  confidence: 0.95
claims:
  majority: {event: {support: yes}, above: 0.5}
