# shellcheck shell=bash
# Sourced by the try-* scripts. It moves to a temporary folder outside the
# checkout, where ./demo is a copy of the demo agent.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
work=$(mktemp -d)
# Go makes its module cache read-only.
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
cd "$work" || exit
cp -R "$root/testdata/demo" demo

# expect STATUS COMMAND... runs a command and checks its exit code.
expect() {
  local want=$1 got=0
  shift
  "$@" >"$work/output" 2>&1 || got=$?
  if [[ $got != "$want" ]]; then
    cat "$work/output"
    echo "FAIL: '$*' exited with $got, not $want"
    exit 1
  fi
}

# holds FILE TEXT... checks that a file holds each text.
holds() {
  local file=$1 text
  shift
  for text in "$@"; do
    if ! grep -qF -- "$text" "$file"; then
      cat "$file"
      echo "FAIL: that lacks '$text'"
      exit 1
    fi
  done
}

# printed TEXT... checks the output of the last expect.
printed() { holds "$work/output" "$@"; }

# main_job FOLDER runs the programs installed there, with nothing else on PATH.
main_job() {
  (cd demo && expect 1 env PATH="$1" "$1/agentlint" ./...)
  printed code-injection agent.py: runbooks.py: query.py: first-token-allowlist "2 findings"
  expect 0 "$1/agentprobe" --version
}
