# A forecaster sees the region and the pressure. Her forecasts are too bold, so they are not calibrated, yet in each
# region they average out to how often it rains there. Ignoring what she sees is right only over both regions together.
# After Definition 3c of Grünwald's slides (2015). The counts are invented.
name: Right on average within each region
outcomes: {region: [coast, inland], pressure: [low, high], rain: [yes, no]}
marginal:
  weights:
    coast: {low: {yes: 7, no: 3}, high: {yes: 5, no: 5}}
    inland: {low: {yes: 3, no: 7}, high: {yes: 1, no: 9}}
messages:
  see: {reveal: [region, pressure]}
tasks:
  rain: rain
updates:
  bold:
    task: rain
    table:
      see(region=coast, pressure=low): {yes: 0.9, no: 0.1}
      see(region=coast, pressure=high): {yes: 0.3, no: 0.7}
      see(region=inland, pressure=low): {yes: 0.35, no: 0.65}
      see(region=inland, pressure=high): {yes: 0.05, no: 0.95}
expect:
  bold: {level: right_on_average, within: region}
  marginal: right_on_average
