why: A rule that gives a chance to a false message is refused, not dropped, and the hint names `wrong`.
spec: |
  outcomes: [rain, sun]
  marginal: uniform
  messages: {says rain: [rain], says sun: [sun]}
  message_selector:
    rules:
      - {when: [rain], choose: {says sun: [0, 0.1]}}
exit: 2
says: [is true of no outcome, "wrong: [0, 0.2]"]
