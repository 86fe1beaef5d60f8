#!/usr/bin/env bash
# The body of action.yml. Its inputs come as variables, so that none is ever read as code.
set -uo pipefail

traces=()
while IFS= read -r pattern; do
  [[ -n $pattern ]] || continue
  # A pattern that matches nothing stays as it is, and sayso refuses it.
  IFS=$'\n'
  # shellcheck disable=SC2206
  traces+=($pattern)
done <<<"${TRACES:-}"
if [[ ${#traces[@]} -eq 0 ]]; then
  echo "::error::the traces input is empty"
  exit 2
fi

audit() {
  "$SAYSO" audit "--fail-on=${FAIL_ON:-error}" ${WORKSPACE:+"--workspace=$WORKSPACE"} ${CONFIG:+"--config=$CONFIG"} \
    "$@" -- "${traces[@]}"
}

audit --format=markdown >>"${GITHUB_STEP_SUMMARY:-/dev/null}" 2>/dev/null
[[ -z ${SARIF:-} ]] || audit --format=sarif "--output=$SARIF"
audit --format=github
