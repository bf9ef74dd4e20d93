#!/usr/bin/env bash
# Each argument is a program for sm_90, beside which PROGRAM.log has what `hetc -v` printed. Its
# kernels must have no spills, no local memory and no 64-bit division. The slow path of libdevice's
# sine, a function of its own, does have local memory. Two programs must also have a certain order
# of instructions.
set -uo pipefail
export LC_ALL=C

status=0
fail() {
  echo "$program: $1"
  status=1
}

# The kernels' instructions that match, on one line.
in_order() { grep -oE "\\b($1)\\b" <<<"$kernels" | uniq | tr '\n' ' '; }

for program in "$@"; do
  kernels=$(tr -d '\0' <"$program" | sed -n '/^\.visible \.entry /,/^}/p')
  grep -q 'ld\.param' <<<"$kernels" || fail 'has no PTX'
  grep -q 'bytes spill stores' "$program.log" || fail 'has no report from ptxas'
  ! grep -B1 -E '\b[1-9][0-9]* bytes spill' "$program.log" || fail 'has spills'
  ! grep -F '.local' <<<"$kernels" || fail 'has local memory'
  ! grep -E '\b(div|rem)\.[su]64' <<<"$kernels" || fail 'has 64-bit division'
  case ${program##*/} in
    sgemm)
      [[ $(in_order 'barrier|ld\.global|ld\.shared|bra') == *'barrier ld.global ld.shared'* ]] ||
        fail "does not fetch a stage's operands during the one before"
      ;;
    lennard_jones*)
      [[ $(in_order 'bra|div|rcp') != *'div rcp'* ]] || fail 'divides before it tests the cut-off'
      ;;
  esac
done
exit "$status"
