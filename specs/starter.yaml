# An invented example to edit. One of three services has failed, and an alert
# narrows it down to two. Is it right to condition on what the alert says?

# What can be true: a list of labels, or `variable: [labels]` for several.
outcomes: [web, queue, database]

# How likely each is beforehand. Or write `uniform`, or give ranges.
marginal: {web: 1/2, queue: 1/4, database: 1/4}

# What you can be told, and the outcomes of which each message is true.
messages:
  slow pages: [web, database]
  stuck jobs: [queue, database]

# How a message is chosen when several are true. If you know, say so:
#   message_selector:
#     rules:
#       - {when: [database], choose: {slow pages: [0.4, 0.6]}}
message_selector: unknown

# What must be predicted: an event, or a variable.
tasks:
  database failed: [database]

# `safeprob check` exits with 1 if a claim or an expectation below is not met.
claims:
  slow pages point to web:
    event: [web]
    given: {message: slow pages}
    at_least: 0.6

expect:
  naive: unsafe    # conditions on the message's outcomes
  marginal: safe   # ignores the message
