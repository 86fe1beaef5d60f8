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
if [[ ${#traces[@]} -eq 0 && ${REVIEW:-} != true ]]; then
  echo "::error::the traces input is empty"
  exit 2
fi

common=("--fail-on=${FAIL_ON:-error}" ${CONFIG:+"--config=$CONFIG"})
audit() {
  "$SAYSO" audit "${common[@]}" ${WORKSPACE:+"--workspace=$WORKSPACE"} ${PROJECT:+"--project=$PROJECT"} \
    "$@" -- "${traces[@]}"
}
review() {
  "$SAYSO" review "${common[@]}" --description=- "$@" -- "origin/$GITHUB_BASE_REF" <<<"${DESCRIPTION:-}"
}

# A comment is sent to everyone who follows the pull request, so it draws on no session.
comment() {
  local mark='<!-- sayso review -->' issues="repos/$GITHUB_REPOSITORY/issues" own body
  own=$(gh api --paginate "$issues/$PULL_REQUEST/comments" \
    --jq ".[] | select(.user.type == \"Bot\" and (.body | startswith(\"$mark\"))) | .id") || return
  body=$mark$'\n'$(review --format=markdown --no-sessions 2>/dev/null)
  if [[ -n $own ]]; then
    gh api --silent --method PATCH "$issues/comments/${own%%$'\n'*}" --field body=@- <<<"$body"
  else
    gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field body=@- <<<"$body"
  fi
}

audited=0 reviewed=0
if [[ ${#traces[@]} -gt 0 ]]; then
  audit --format=markdown >>"${GITHUB_STEP_SUMMARY:-/dev/null}" 2>/dev/null
  [[ -z ${SARIF:-} ]] || audit --format=sarif "--output=$SARIF"
  audit --format=github || audited=$?
fi
# Only a pull request has a base.
if [[ ${REVIEW:-} == true && -n ${GITHUB_BASE_REF:-} ]]; then
  review --format=markdown >>"${GITHUB_STEP_SUMMARY:-/dev/null}" 2>/dev/null
  review --format=github || reviewed=$?
  [[ -z ${PULL_REQUEST:-} ]] || comment || echo "::warning::cannot write the comment. A fork's token may only read"
fi
exit $((audited > reviewed ? audited : reviewed))
