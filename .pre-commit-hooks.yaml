- id: symcheck
  name: symcheck
  description: Prove every claim in the project's specs.
  entry: symcheck prove all
  language: python
  # Any file may be imported by a spec, and the cache makes an unchanged claim free.
  pass_filenames: false
  always_run: true
- id: symcheck-system
  name: symcheck
  description: The same, in the project's own environment, which has what traced code imports.
  entry: symcheck prove all
  language: system
  pass_filenames: false
  always_run: true
