name: sayso
description: Fail the build when a recorded agent run or a pull request claims work that it did not do
branding:
  icon: check-square
  color: green

inputs:
  traces:
    description: The recordings to audit, as files, folders or patterns, one to a line
    default: ""
  project:
    description: Warn of each recording that is stale in this folder
    default: ""
  review:
    description: On a pull request, hold its description and commits against its diff. Check out with fetch-depth 0
    default: "false"
  comment:
    description: Keep one comment with the review on the pull request. It needs the permission to write pull requests
    default: "false"
  workspace:
    description: Check files in this folder, and not as the recordings have them
    default: ""
  config:
    description: The sayso.toml to use, and not the nearest one above each recording
    default: ""
  fail-on:
    description: The least that fails the step (error, warning, unclear or never). unclear is any warning or unclear claim
    default: error
  sarif:
    description: Also write a SARIF report to this file
    default: ""

runs:
  using: composite
  steps:
    - uses: actions/cache@v6
      with:
        path: ${{ runner.temp }}/sayso-build
        key: sayso-${{ runner.os }}-${{ runner.arch }}-${{ github.action_ref }}
    - shell: bash
      run: cargo install --locked --quiet --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/sayso" --target-dir "$RUNNER_TEMP/sayso-build"
    - shell: bash
      run: SAYSO="$RUNNER_TEMP/sayso/bin/sayso" bash "$GITHUB_ACTION_PATH/.ci/action.sh"
      env:
        TRACES: ${{ inputs.traces }}
        WORKSPACE: ${{ inputs.workspace }}
        CONFIG: ${{ inputs.config }}
        FAIL_ON: ${{ inputs.fail-on }}
        SARIF: ${{ inputs.sarif }}
        PROJECT: ${{ inputs.project }}
        REVIEW: ${{ inputs.review }}
        DESCRIPTION: ${{ github.event.pull_request.body }}
        PULL_REQUEST: ${{ inputs.comment == 'true' && github.event.pull_request.number || '' }}
        GH_TOKEN: ${{ inputs.comment == 'true' && github.token || '' }}
