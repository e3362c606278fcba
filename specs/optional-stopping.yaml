# A coin is fair or shows heads 3/4 of the time. Someone stops tossing after one, two or three tosses, by any rule
# that sees only the tosses so far. Conditioning is then valid. Let `stop 1` depend on t2 as well, and it is unsafe.
name: Optional stopping
outcomes: {coin: [fair, bent], t1: [h, t], t2: [h, t], t3: [h, t]}
marginal:
  weights:
    fair: {h: {h: {h: 8, t: 8}, t: {h: 8, t: 8}}, t: {h: {h: 8, t: 8}, t: {h: 8, t: 8}}}
    bent: {h: {h: {h: 27, t: 9}, t: {h: 9, t: 3}}, t: {h: {h: 9, t: 3}, t: {h: 3, t: 1}}}
messages:
  stop 1: {reveal: [t1]}
  stop 2: {reveal: [t1, t2]}
  stop 3: {reveal: [t1, t2, t3]}
message_selector:
  depends_on: {stop 1: [t1], stop 2: [t1, t2]}
tasks:
  coin is bent: {coin: bent}
expect:
  naive: valid
