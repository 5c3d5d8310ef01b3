# Copy this to .github/workflows/reviewbot.yml, and fill in the `uses` line. docs/github.md has the rest.
#
# To block merges, require the check named "reviewbot", which the action writes. Never require the job:
# GitHub counts a skipped job as a pass. For the same reason, never name the job "reviewbot".
name: Code review

on:
  # This runs the default branch's copy of this file, with secrets, for forks too.
  # So add no step that checks out, installs or runs anything from the pull request.
  pull_request_target:
    types: [opened, reopened, synchronize, ready_for_review, edited]
  issue_comment:
    types: [created]
  # These update the verdict and call no model. For a fork they have no secrets and cannot write, so they are skipped.
  pull_request_review:
    types: [submitted, dismissed]
  pull_request_review_comment:
    types: [created, edited, deleted]
  merge_group:
    types: [checks_requested]

permissions: {}

jobs:
  start:
    # This only saves runner time. reviewbot itself reads the comment and checks its author's role.
    if: >-
      github.event_name == 'merge_group'
      || (github.event_name == 'pull_request_target'
        && !github.event.pull_request.draft
        && (github.event.action != 'edited' || github.event.changes.base))
      || (startsWith(github.event_name, 'pull_request_review')
        && github.event.pull_request.head.repo.id == github.event.repository.id
        && github.event.pull_request.state == 'open'
        && !github.event.pull_request.draft
        && github.event.sender.type != 'Bot')
      || (github.event_name == 'issue_comment'
        && github.event.issue.pull_request
        && github.event.sender.type != 'Bot'
        && (contains(github.event.comment.body, '@reviewbot') || contains(github.event.comment.body, 'glass')))
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
      issues: read
      pull-requests: write
      checks: write
      # The names and logs of failed jobs.
      actions: read
      statuses: read
    # A push cancels the run of the push before it. Any other run is in a group of its own, so it cancels
    # nothing, and it stops by itself after a push. On the job, so that a skipped run cancels nothing either.
    concurrency:
      group: reviewbot-${{ github.event_name == 'pull_request_target' && github.event.pull_request.number || format('run-{0}', github.run_id) }}
      cancel-in-progress: true
    steps:
      # Your copy of reviewbot, at a full commit id.
      - uses: OWNER/reviewbot@COMMIT
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
