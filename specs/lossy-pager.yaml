# A pager drops 5% of the alerts, and nobody knows which alert fires when both symptoms are present. Conditioning on
# an alert is unsafe, and every message overlaps with `quiet`. Yet three groups of reports are safe, which
# `coarsen: finest` finds. The network is invented.
name: A pager that drops alerts
outcomes: [full_disk, spike, slow, errors]
marginal: {network: server-alerts.bif}
messages:
  slow alert: {when: {slow: yes}, reveal: [spike]}
  error alert: {when: {errors: yes}, reveal: [spike]}
  quiet: {}
message_selector:
  rules:
    - {when: {slow: no, errors: no}, choose: {quiet: 1}}
    - {choose: {quiet: 0.05}}
tasks: {disk is full: {full_disk: yes}}
updates: {finest: {coarsen: finest}}
expect: {naive: unsafe, finest: safe}
