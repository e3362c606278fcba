why: The optimal update is for the cases in which its task is asked. Over all cases it would say 1/10, as proved.
command: robust --loss brier --task queried
spec: |
  outcomes: [late, on time]
  marginal: {late: 0.1, on time: 0.9}
  tasks: {queried: [late], ignored: [late]}
  task_selector:
    rules:
      - {when: [late], choose: {queried: [0.5, 1]}}
      - {choose: {queried: [1/3, 1/2]}}
exit: 0
json:
  robust.0.given_asked: true
  robust.0.predictions.nothing: {"yes": 1/4, "no": 3/4}
  robust.0.value: 3/8
  robust.0.compared.naive: 21/50
says: [over the cases in which this task is asked, proved exactly]
