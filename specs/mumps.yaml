# Nine in ten patients with these symptoms have mumps. You also see the patient's sex, but have no idea how
# it relates. Given either sex, the chance dilates to anything from 0 to 1, yet ignoring it is safe.
# So is acting on it, unless the cost of a mistake depends on the sex. After Grünwald's slides (2021).
name: Mumps
outcomes: {sex: [f, m], mumps: [yes, no]}
assume:
  - {event: {mumps: yes}, equals: 0.9}
messages:
  see: {reveal: [sex]}
tasks:
  has mumps: {mumps: yes}
decisions:
  diagnose:
    over: [mumps]
    loss: {mumps: {yes: 0, no: 1}, other: {yes: 1, no: 0}}
    expect: {marginal: safe}
  diagnose at unequal cost:
    loss:
      mumps: {f: {yes: 0, no: 100}, m: {yes: 0, no: 1}}
      other: {f: {yes: 100, no: 0}, m: {yes: 1, no: 0}}
    expect: {marginal: unsafe}
expect:
  naive: unsafe
  marginal: safe
