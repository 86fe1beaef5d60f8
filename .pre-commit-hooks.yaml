# Both hooks look at everything, whichever files changed, since an expectation can span recordings.
- id: sayso-audit
  name: sayso audit
  description: Check recorded agent runs. Name their folder in `args`.
  language: rust
  entry: sayso audit
  args: [recordings]
  pass_filenames: false
  always_run: true

- id: sayso-lint
  name: sayso lint
  description: Check Kilo's agents and configuration.
  language: rust
  entry: sayso lint
  pass_filenames: false
  always_run: true
