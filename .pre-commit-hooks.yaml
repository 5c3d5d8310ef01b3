- id: reviewbot-pre-commit
  name: reviewbot (staged changes)
  description: Reviews what is staged, and stops the commit on significant concerns or with no verdict.
  entry: reviewbot hook run pre-commit
  language: python
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  # Warnings and the cost are worth seeing when the review passes, too.
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: reviewbot-pre-push
  name: reviewbot (pushed commits)
  description: Reviews the commits being pushed, and stops the push on significant concerns or with no verdict.
  entry: reviewbot hook run pre-push
  language: python
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"
