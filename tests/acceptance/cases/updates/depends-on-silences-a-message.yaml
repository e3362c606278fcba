why: A message that can never be sent is never judged, so the verdict would be vacuous.
spec: |
  outcomes: {site: [a, b], fault: [yes, no]}
  marginal: uniform
  messages: {alert: {fault: yes}, quiet: {}}
  message_selector: {depends_on: [site]}
exit: 2
says: ["'alert' can never be sent"]
