- id: untangle
  name: git-untangle
  description: Warn when a commit mixes several concerns.
  entry: git-untangle hook
  language: python
  language_version: python3.14
  minimum_pre_commit_version: "3.2.0"
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  require_serial: true
  verbose: true # Otherwise a passing hook's warning is hidden.
- id: untangle-check
  name: git-untangle check
  description: Report tangled commits in a push, or under `pre-commit run --from-ref`.
  entry: git-untangle check
  language: python
  language_version: python3.14
  minimum_pre_commit_version: "3.2.0"
  stages: [pre-push, manual]
  always_run: true
  pass_filenames: false
  require_serial: true
  verbose: true
