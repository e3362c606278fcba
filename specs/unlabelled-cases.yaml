# Only 60% of a spam filter's decisions were ever checked, and 96% of those were right. The rest may be the hard
# ones. If errors are at most three times as common among them, accuracy is above 92%. The data are invented.
name: Classifier with unlabelled cases
outcomes: {predicted: [spam, ham], correct: [yes, no]}
observed:
  file: unlabelled-cases.csv
  count: cases
assume:
  - event: {correct: no}
    given: {missing: correct}
    versus: {not: {missing: correct}}
    times: 3
    at_most: 0
claims:
  accuracy: {event: {correct: yes}, at_least: 0.92}
