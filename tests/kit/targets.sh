#!/usr/bin/env bash
# usage: targets.sh small|gpu SECONDS PATTERN
# Times the programs of targets.txt that match, each beside its CUDA version, and prints how they
# compare with the targets. Fails unless all are measured, right and met. See METHOD.md.
set -uo pipefail
export LC_ALL=C

scale=$1 limit=$2 pattern=$3
cd "$(dirname "$0")/benchmarks" || exit

# Prints the seconds, the checksum, and the GFLOP/s and GB/s of a run; or four dashes.
measure() {
  local output
  if output=$(timeout --kill-after=5 "$limit" "$@" 2>&1 </dev/null) &&
    awk '$1 == "seconds" && $2 > 0 { row = $2 " " $4 " " $6 " " $8 } END { if (!row) exit 1; print row }' <<<"$output"; then
    return
  fi
  printf -- '--- %s failed\n%s\n' "$*" "$(tail -n 10 <<<"$output")" >&2
  echo - - - -
}

{
  if [[ $scale == gpu ]]; then elements=100000000 blocks=16896; else elements=1000 blocks=1; fi
  echo "limit copy $(measure ./tuned copy "$elements" 5)"
  for bytes in 4 8; do echo "limit $bytes $(measure ./tuned "multiply_add$bytes" "$blocks" 2)"; done
  while read -r program runner peer bytes tolerance size steps gpu_size gpu_steps; do
    [[ $program =~ $pattern ]] || { echo "omitted $program" && continue; }
    [[ $scale == small ]] || size=$gpu_size steps=$gpu_steps
    echo "timed $program $bytes $tolerance $steps $(measure "./$program" "$size" "$steps")" \
      "$(measure "./$runner" "$peer" "$size" "$steps")"
  done <../targets.txt
} | awk -f ../targets.awk
