# A forecaster sees the pressure here and in Honolulu, and her table uses only the first. She is wrong given
# all that she sees, but calibrated: it rains on 7 in 10 of the days on which she says 0.7.
# After Grünwald's slides (2021). The counts are invented.
name: Weather forecaster
outcomes: {here: [low, high], honolulu: [low, high], rain: [yes, no]}
marginal:
  weights:
    low: {low: {yes: 16, no: 4}, high: {yes: 12, no: 8}}
    high: {low: {yes: 9, no: 21}, high: {yes: 3, no: 27}}
messages:
  pressure: {reveal: [here, honolulu]}
tasks:
  rain: rain
updates:
  forecaster:
    task: rain
    table:
      pressure(here=low, honolulu=low): {yes: 0.7, no: 0.3}
      pressure(here=low, honolulu=high): {yes: 0.7, no: 0.3}
      pressure(here=high, honolulu=low): {yes: 0.2, no: 0.8}
      pressure(here=high, honolulu=high): {yes: 0.2, no: 0.8}
expect:
  forecaster: calibrated
