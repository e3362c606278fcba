# A Bayes net gives the chance of a full disk from a symptom. But an alert names only one symptom, and when both
# are present nobody knows which. Entering that symptom as evidence is then unsafe. The network is invented.
name: Server alerts
outcomes: [full_disk, slow, errors]
marginal: {network: server-alerts.bif}
messages:
  slow alert: {slow: yes}
  error alert: {errors: yes}
  no alert: {slow: no, errors: no}
tasks:
  disk is full: {full_disk: yes}
updates:
  any alert: {coarsen: {alert: [slow alert, error alert]}}
expect:
  naive: unsafe
