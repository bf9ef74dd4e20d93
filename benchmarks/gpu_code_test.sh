#!/usr/bin/env bash
# Each argument is a program for sm_90, beside which PROGRAM.log has what `hetc -v` printed. Its
# kernels must have no spills, no local memory and no 64-bit division. The slow path of libdevice's
# sine, a function of its own, does have local memory.
set -uo pipefail
export LC_ALL=C

status=0
fail() {
  echo "$program: $1"
  status=1
}

for program in "$@"; do
  kernels=$(tr -d '\0' <"$program" | sed -n '/^\.visible \.entry /,/^}/p')
  grep -q 'ld\.param' <<<"$kernels" || fail 'has no PTX'
  grep -q 'bytes spill stores' "$program.log" || fail 'has no report from ptxas'
  ! grep -B1 -E '\b[1-9][0-9]* bytes spill' "$program.log" || fail 'has spills'
  ! grep -F '.local' <<<"$kernels" || fail 'has local memory'
  ! grep -E '\b(div|rem)\.[su]64' <<<"$kernels" || fail 'has 64-bit division'
done
exit "$status"
