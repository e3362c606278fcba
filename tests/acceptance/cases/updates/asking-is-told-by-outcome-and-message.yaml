why: Where asking turns on the outcome and the message together, an average over either would hide it.
spec: |
  outcomes: [red, blue]
  marginal: uniform
  messages: {ping: [red, blue], pong: [red, blue]}
  message_selector: {rules: [{choose: {ping: 1/2}}]}
  tasks: {colour: outcome, other: [red]}
  task_selector:
    rules:
      - {when: {outcome: red, message: ping}, choose: {colour: 1}}
      - {choose: {colour: 0}}
command: simulate --update marginal --task colour
exit: 0
says: ["'colour' is asked always for 'red' after 'ping', never for 'blue' after 'ping'"]
