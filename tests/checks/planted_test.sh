#!/usr/bin/env bash
# usage: planted_test.sh PROGRAM SOURCE
#
# PROGRAM runs the case that its argument names. In SOURCE, a comment `@CASE PATTERN` says that the
# case prints a message for that line, and `@CASE+N PATTERN` for the Nth line below. Cases named
# address_* must fail with or without HETC_CHECK, the others only with it, and `legal` never.
set -uo pipefail

program=$1 source=$2
export ACC_DEVICE_TYPE=emu ACC_NUM_CORES=3
failed=0

fail() {
  printf 'FAILED: %s with HETC_CHECK=%s: %s\n%s\n' "$name" "$HETC_CHECK" "$1" "$output"
  failed=1
}

check_messages() {
  local line below pattern
  while read -r line below pattern; do
    pattern="(^|/)${source##*/}:$((line + below)): $pattern"
    grep -qE -- "$pattern" <<<"$output" || fail "no line matches '$pattern'"
  done < <(grep -no "@${name}[ +].*" "$source" | sed -E 's/:@[a-z_]+(\+([0-9]+))? / 0\2 /')
}

names=$(grep -oE '@[a-z_]+' "$source" | tr -d @ | sort -u) || exit
for name in $names legal; do
  for HETC_CHECK in 0 1; do
    output=$(HETC_CHECK=$HETC_CHECK "$program" "$name" 2>&1)
    status=$?
    if [[ $name == address_* || ($name != legal && $HETC_CHECK == 1) ]]; then
      ((status == 1)) || fail "exit status $status"
      check_messages
    else
      [[ $status == 0 && -z $output ]] || fail "exit status $status, or a message"
    fi
  done
done
exit "$failed"
