# A verdict depends on data files of any name, even on one that a commit deletes, and most YAML files are no specs.
# So the hook runs on every commit, on the specs that `args` names.
- id: safeprob
  name: safeprob
  description: Check the gates of safeprob specs.
  language: python
  entry: safeprob check --brief
  args: [specs]
  pass_filenames: false
  always_run: true
