#!/usr/bin/env bash
# The scan step of action.yml: writes SARIF, annotations and a job summary.
# Findings do not fail this step; the action decides that after the upload.
#
# usage: SCAN_PATHS=... SCAN_ARGS=... scan.sh AGENTLINT
set -euo pipefail

agentlint=$1
results=$(mktemp -d "$RUNNER_TEMP/agentlint.XXXXXX")

# Inputs are split into words and never evaluated. At the end of input, read
# reports failure.
read -rd '' -a words <<<"${SCAN_ARGS:-} -- ${SCAN_PATHS:-}" || true

# scan FLAG... runs agentlint and leaves its exit code in $status.
scan() {
  status=0
  "$agentlint" "$@" "${words[@]}" 2>"$results/stderr" || status=$?
  case $status in
    0 | 1 | 3) ;;
    *)
      cat "$results/stderr" >&2
      exit "$status"
      ;;
  esac
}

scan --format sarif --output "$results/agentlint.sarif"
scan --format github
scan --format text --color never --output "$results/report.txt"

{
  echo "exit-code=$status"
  echo "sarif-file=$results/agentlint.sarif"
} >>"$GITHUB_OUTPUT"

# An indented block has no closing fence for scanned text to forge. GitHub drops
# a summary over 1 MiB.
{
  printf '## agentlint\n\n%s\n\n' "$(tail -n 1 "$results/report.txt")"
  sed '$d' "$results/report.txt" | cat "$results/stderr" - | LC_ALL=C awk '
    (size += length($0) + 5) > 900000 { cut = 1; next }
    { print "    " $0 }
    END { if (cut) print "\nThe rest is left out here. It is in the SARIF log." }'
} >>"$GITHUB_STEP_SUMMARY"
