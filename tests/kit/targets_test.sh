#!/usr/bin/env bash
# The sums and verdicts of `run.sh --targets`, with scripts in place of the programs.
set -euo pipefail

kit="$TEST_TMPDIR/a folder"
mkdir -p "$kit/benchmarks"
cp -L tests/kit/{run.sh,targets.sh,targets.awk} "$kit"

# fake NAME SECONDS [CHECKSUM] [GB/s]
fake() {
  printf '#!/bin/sh\necho seconds %s checksum %s rate 250 GFLOP/s %s GB/s\n' "$2" "${3:-5}" "${4:-950}" >"$kit/benchmarks/$1"
  chmod +x "$kit/benchmarks/$1"
}

# expect STATUS PATTERN...
expect() {
  local status=0 pattern
  bash "$kit/run.sh" --targets "${only:-.}" >"$kit/table" 2>&1 || status=$?
  cat "$kit/table"
  ((status == $1))
  for pattern in "${@:2}"; do grep -qE -- "$pattern" "$kit/table"; done
}

for name in launch sgemm sum triad a_openacc b_openacc; do
  echo "$name tuned $name 8 1e-9 1 1 9 1000" >>"$kit/targets.txt"
  fake "$name" 1.1
done
fake tuned 1 5 1000
fake b_openacc 0.5
expect 0 '^triad, .* 95.0% +at least 90.0% met$' 'mean +1.35 .* met$' 'least +0.91 .* met \(a_openacc\)$' \
  'cuBLAS +90.9% .* met$' 'cuLaunchKernel +1.10 +at most 1.20 +met$' '^b_openacc +500.00 +1000.00 +2.00 +100% +100%$'
only=^a expect 1 '^a_openacc' 'mean +- .* NOT MEASURED$'

fake launch 1.3
fake sum 1 5 800
fake a_openacc 4
expect 1 'cuLaunchKernel +1.30 .* MISSED$' '^sum, .* 80.0% .* MISSED$' 'mean +0.71 .* MISSED$' 'least +0.25 .* MISSED'

fake triad 1 5.0001
fake b_openacc 1 nan
rm "$kit/benchmarks/sgemm"
expect 1 '^triad +FAILED: .* 5.0001' '^triad, .* NOT MEASURED$' '^b_openacc +FAILED' 'least +- .* NOT MEASURED$' \
  '^--- ./sgemm 9 1000 failed$' 'cuBLAS +- .* NOT MEASURED$'
