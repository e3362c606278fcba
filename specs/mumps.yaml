# Nine in ten patients with these symptoms have mumps. You also see the patient's sex, but have no idea how
# it relates. Given either sex, the chance dilates to anything from 0 to 1, yet ignoring it is safe.
# After Grünwald's slides (2021).
name: Mumps
outcomes: {sex: [f, m], mumps: [yes, no]}
assume:
  - {event: {mumps: yes}, equals: 0.9}
messages:
  see: {reveal: [sex]}
tasks:
  has mumps: {mumps: yes}
expect:
  naive: unsafe
  marginal: safe
