name: git-untangle
description: Report the commits of a pull request that mix several concerns. It needs only read permission.
branding:
  icon: scissors
  color: purple
inputs:
  range:
    description: The commits to check, as A..B. By default, those of the pull request or push.
    default: ""
  squash:
    description: Judge the pull request as one change, for squash merges.
    default: "false"
  fail:
    description: Fail the job when something is tangled.
    default: "false"
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.14"
        update-environment: false
    - id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # This Python finds its library through LD_LIBRARY_PATH, which the job's later steps must not
      # get. -I keeps the pull request's files off the import path.
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        venv="$RUNNER_TEMP/git-untangle"
        "$PYTHON" -I -m venv "$venv"
        if [ -d "$venv/Scripts" ]; then bin="$venv/Scripts"; else bin="$venv/bin"; fi
        "$bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
        echo "program=$bin/git-untangle" >> "$GITHUB_OUTPUT"
        echo "libraries=$LD_LIBRARY_PATH" >> "$GITHUB_OUTPUT"
    - shell: bash
      env:
        PROGRAM: ${{ steps.install.outputs.program }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        RANGE: ${{ inputs.range }}
        SQUASH: ${{ inputs.squash }}
        FAIL: ${{ inputs.fail }}
      run: |
        options=(--format github --summary "$GITHUB_STEP_SUMMARY")
        for input in "squash=$SQUASH" "fail=$FAIL"; do
          case "${input#*=}" in
            true | True | TRUE) options+=("--${input%%=*}") ;;
            false | False | FALSE) ;;
            *) echo "The input ${input%%=*} must be true or false" >&2; exit 2 ;;
          esac
        done
        if [ -n "$RANGE" ]; then options+=(-- "$RANGE"); fi
        "$PROGRAM" check "${options[@]}"
