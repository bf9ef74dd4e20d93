#!/usr/bin/env bash
# usage: check_program.sh PROGRAM [CASES]
#
# Runs PROGRAM on $ACC_DEVICE_TYPE, under the command in $HETC_TEST_WRAPPER if there is one. Without
# CASES it runs once and must succeed. CASES lists runs, each followed by what it must do:
#
#   run [NAME=VALUE...] [ARGUMENT...]   runs the program with that environment
#   run-separate ...                    likewise, but only on devices with memory of their own
#   status zero|nonzero                 nonzero means an error exit or an abort, never a crash
#   prints PATTERN                      some line of stdout or stderr matches
#   prints-times COUNT PATTERN          exactly COUNT lines do
#
# A pattern is an extended regular expression, in which DEVICE stands for the device type.
set -uo pipefail

program=$1
device=${ACC_DEVICE_TYPE:?}
read -ra wrapper <<<"${HETC_TEST_WRAPPER:-}"
ulimit -c 0
failed=0 skipping=0 status=0 output='' this_run=''

run() {
  local environment=()
  this_run=$*
  while [[ ${1:-} == *=* ]]; do
    environment+=("$1")
    shift
  done
  output=$(env "${environment[@]}" "${wrapper[@]}" "$program" "$@" 2>&1 </dev/null)
  status=$?
  # Under HETC_CHECK emu has one thread and no queues, so a run that succeeds is made without it too.
  [[ $status == 0 && ${HETC_CHECK:-0} != 0 ]] || return 0
  output=$(env HETC_CHECK=0 "${environment[@]}" "${wrapper[@]}" "$program" "$@" 2>&1 </dev/null)
  status=$?
}

fail() {
  printf 'FAILED on %s: %s %s: %s\n%s\n' "$device" "${program##*/}" "$this_run" "$1" "$output"
  failed=1
}

count_lines() { grep -cE -- "${1//DEVICE/$device}" <<<"$output"; }

check() {
  local count
  case "$1 $2" in
    'status zero') ((status == 0)) || fail "exit status $status" ;;
    'status nonzero')
      ((status > 0 && status < 124 || status == 134)) || fail "exit status $status, not an error's"
      ;;
    'prints '*) (($(count_lines "$2") > 0)) || fail "no line matches '$2'" ;;
    'prints-times '*)
      count=$(count_lines "${2#* }")
      ((count == ${2%% *})) || fail "$count lines match '${2#* }', not ${2%% *}"
      ;;
    *) fail "unknown line in the cases: $1 $2" ;;
  esac
}

if (($# > 1)); then
  cases=$(<"$2") || exit
else
  cases=$'run\nstatus zero'
fi
while read -r word rest; do
  case $word in
    '' | '#'*) ;;
    run | run-separate)
      skipping=0
      [[ $word == run-separate && $device =~ ^(host|multicore)$ ]] && skipping=1
      read -ra words <<<"$rest"
      ((skipping)) || run "${words[@]}"
      ;;
    *) ((skipping)) || check "$word" "$rest" ;;
  esac
done <<<"$cases"
exit "$failed"
