name: reviewbot
description: Reviews a pull request with no checkout. Start from docker/github-workflow.yml.
inputs:
  token:
    description: Reads the repository, and writes the review and the check. Only an App's token can write a check.
    default: ${{ github.token }}
  extra:
    description: bedrock, vertex or azure, to install the library of the cloud that serves your model.
    default: ""
  python:
    description: The program that runs reviewbot, Python 3.11 or later.
    default: python3
outputs:
  verdict:
    description: As in `reviewbot review --format json`, or not_reviewed if this run started no review.
    value: ${{ steps.review.outputs.verdict }}
  cost-usd:
    description: What this run's model calls cost. Empty if a model has no known price.
    value: ${{ steps.review.outputs.cost-usd }}
runs:
  using: composite
  # These steps hold secrets, and an earlier one may have checked out a stranger's files. So they leave the
  # workspace, and keep Python from importing anything that the environment or the working directory offers.
  steps:
    - id: begin
      name: Begin
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        REVIEW_EXTRA: ${{ inputs.extra }}
        REVIEW_PYTHON: ${{ inputs.python }}
      run: |
        refuse() { echo "::error::$1"; exit 2; }
        case "$GITHUB_EVENT_NAME" in
          pull_request_target | pull_request | issue_comment | merge_group) ;;
          pull_request_review | pull_request_review_comment) ;;
          *) refuse "This action runs on pull_request_target, and the other events of docker/github-workflow.yml." ;;
        esac
        case "$REVIEW_EXTRA" in
          "" | bedrock | vertex | azure) ;;
          *) refuse "The input extra must be bedrock, vertex or azure." ;;
        esac
        [ -n "$GITHUB_TOKEN" ] || refuse "The input token is empty."
        folder=$(mktemp -d "$RUNNER_TEMP/reviewbot.XXXXXX")
        cd "$folder"
        unset "${!PYTHON@}"
        "$REVIEW_PYTHON" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
          refuse "reviewbot needs Python 3.11 or later. Name one in the input python."
        if [[ $GITHUB_EVENT_NAME == pull_request_target || $GITHUB_EVENT_NAME == pull_request ]]; then
          "$REVIEW_PYTHON" -I "$GITHUB_ACTION_PATH/docker/hold_check.py" ||
            echo "::warning::A check that passed before stands until the review starts."
        fi
        echo "folder=$folder" >> "$GITHUB_OUTPUT"
    - id: install
      name: Install reviewbot
      shell: bash
      env:
        REVIEW_EXTRA: ${{ inputs.extra }}
        REVIEW_PYTHON: ${{ inputs.python }}
        REVIEW_FOLDER: ${{ steps.begin.outputs.folder }}
      run: |
        cd "$REVIEW_FOLDER"
        unset "${!PYTHON@}"
        "$REVIEW_PYTHON" -I -m venv venv
        # As variables, the pins also hold for the tools that build the package. pip splits them at spaces.
        pins=file://${GITHUB_ACTION_PATH// /%20}/constraints.txt
        PIP_CONSTRAINT=$pins PIP_BUILD_CONSTRAINT=$pins venv/bin/python -I -m pip install --quiet \
          --disable-pip-version-check --no-compile "$GITHUB_ACTION_PATH${REVIEW_EXTRA:+[$REVIEW_EXTRA]}"
    - id: review
      name: Review
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        GITHUB_URL: ${{ github.server_url }}
        REVIEW_FOLDER: ${{ steps.begin.outputs.folder }}
      # With exec, the signal of a cancelled run reaches reviewbot, which then closes its model calls.
      run: |
        cd "$REVIEW_FOLDER"
        unset "${!PYTHON@}"
        export REVIEWBOT_DATA_DIR=${REVIEWBOT_DATA_DIR:-$PWD/data} REVIEWBOT_CACHE_DIR=${REVIEWBOT_CACHE_DIR:-$PWD/cache}
        exec venv/bin/python -I -m reviewbot.cli.action_step
