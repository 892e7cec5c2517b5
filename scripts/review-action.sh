#!/usr/bin/env bash
# The work of action.yml. Every check runs, whichever fails.
set -uo pipefail

home=$(cd "$(dirname "$0")/.." && pwd)
failed=0
export REMIT_POLICY=$POLICY NO_COLOR=1

remit() { node "$home/dist/remit.cjs" "$@"; }

# Runs a command into the log and the job's summary. A policy's text cannot act on either.
report() {
  local output status pause=$RANDOM$RANDOM$RANDOM$RANDOM
  output=$(remit "$@" 2>&1)
  status=$?
  printf '::group::remit %s\n::stop-commands::%s\n%s\n::%s::\n::endgroup::\n' "$1" "$pause" "$output" "$pause"
  printf '### remit %s\n\n    %s\n\n' "$1" "${output//$'\n'/$'\n    '}" >> "$GITHUB_STEP_SUMMARY"
  return "$status"
}

fail() {
  echo "::error::$1"
  failed=1
}

wider() {
  echo "wider=true" >> "$GITHUB_OUTPUT"
  if [[ $ALLOW_WIDER == true ]]; then echo "::warning::$1"; else fail "$1"; fi
}

has_base() { git rev-parse --verify --quiet --end-of-options "$BASE^{tree}" > /dev/null; }

compare() {
  if ! has_base && git fetch --quiet --depth=1 --end-of-options origin "$BASE"; then BASE=FETCH_HEAD; fi
  if ! has_base; then
    fail "The base revision cannot be found. Check out with fetch-depth: 0."
  elif [[ -z $(git ls-tree --end-of-options "$BASE" "$POLICY") ]]; then
    wider "The base has no such policy, so all that this one allows is new."
  else
    report diff -- "$BASE"
    case $? in
      0) echo "wider=false" >> "$GITHUB_OUTPUT" ;;
      1) wider "The policy may allow more than it did." ;;
      *) fail "The policies could not be compared." ;;
    esac
  fi
}

if [[ -n $CASES ]]; then report verify -- "$CASES" || fail "The policy's cases do not pass."; fi
report check || fail "The policy has warnings that are not accepted, or does not load."
if [[ -n $SARIF ]]; then remit check --sarif > "$SARIF" 2> /dev/null; fi
if [[ -n $BASE ]]; then compare; fi
exit "$failed"
