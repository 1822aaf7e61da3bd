- id: symcheck
  name: symcheck
  description: Prove every claim in the project's specs.
  entry: symcheck prove all
  language: python
  # Any file may be imported by a spec, and the cache makes an unchanged claim free.
  pass_filenames: false
  always_run: true
