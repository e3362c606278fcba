# Before any data: which analyses may drop the incomplete cases? Patients drop out by arm and age, and a questionnaire
# is left out by those who dropped out and by the depressed.
name: Complete cases in a planned trial
outcomes: {arm: [drug, placebo], age: [young, old], cured: [yes, no], depressed: [yes, no]}
missingness:
  arm: []
  age: []
  cured: [arm, age]
  depressed: [depressed, missing cured]
claims:
  by age: {event: {cured: yes}, given: {arm: drug}, versus: {arm: placebo}, by: [age], complete_cases: safe}
  overall: {event: {cured: yes}, given: {arm: drug}, versus: {arm: placebo}, complete_cases: unsafe}
  mood: {event: {depressed: yes}, complete_cases: unsafe}
