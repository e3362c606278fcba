# A bad disk can raise either alert, and nobody knows which it will be. So conditioning on the alert is unsafe.
# People ask about the disk mostly after an alert, so the base rate is unsafe too. The numbers are invented.
name: On call
outcomes: [fine, load, disk, cable]
marginal: {fine: 0.7, load: 0.1, disk: 0.1, cable: 0.1}
messages:                 # the outcomes of which each message is true
  slow: [load, disk]
  errors: [disk, cable]
  quiet: [fine]
tasks:                    # what you may be asked to predict
  bad disk: [disk]
  all well: [fine]
task_selector:            # how the question is chosen
  rules:
    - {when: {message: quiet}, choose: {bad disk: 0.1}}
    - {when: {message: [slow, errors]}, choose: {bad disk: 0.8}}
updates:
  any alert: {coarsen: {alert: [slow, errors]}}
