# A triage nurse orders either a swab or an X-ray, and the doctor sees only the ward and that one result.
# The nurse also sees how ill the patient looks, so the choice of test is itself evidence. Reading the result
# as if the test were picked blindly is unsafe; pooling the two tests is safe. The counts are invented.
name: Triage desk
outcomes:
  ward: [child, adult]
  looks: [well, ill]
  pneumonia: [yes, no]
  result: [positive, negative]
marginal:
  weights:
    child:
      well: {yes: {positive: 8, negative: 2}, no: {positive: 19, negative: 171}}
      ill: {yes: {positive: 48, negative: 12}, no: {positive: 4, negative: 36}}
    adult:
      well: {yes: {positive: 16, negative: 4}, no: {positive: 48, negative: 432}}
      ill: {yes: {positive: 80, negative: 20}, no: {positive: 10, negative: 90}}
messages:
  swab: {reveal: [ward, result]}
  x-ray: {reveal: [ward, result]}
message_selector:
  depends_on: [ward, looks]
  rules:
    - {when: {looks: ill}, choose: {x-ray: [0.7, 0.9]}}
    - {when: {looks: well}, choose: {x-ray: [0.1, 0.3]}}
tasks:
  has pneumonia: {pneumonia: yes}
updates:
  ignore which test: {keep: [ward, result]}
expect:
  naive: unsafe
  ignore which test: safe
