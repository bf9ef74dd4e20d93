#!/usr/bin/env bash
# usage: compare_test.sh HETC
# The harness reports on one small program, says when it is tuning, and notices a wrong answer.
set -euo pipefail

export ACC_NUM_CORES=1
hetc=$(realpath "$1")
compare() {
  benchmarks/benchmarks moments --kind openacc --size small --rounds 1 --cache "$TEST_TMPDIR/cache" "$@"
}

compare --hetc "$hetc" --output "$TEST_TMPDIR"
grep -E '^\| .moments.c. +\| small \|.*OpenMP' "$TEST_TMPDIR/benchmarks.md"
python3 -c 'import sys, xml.dom.minidom as xml; assert xml.parse(sys.argv[1]).getElementsByTagName("circle")' \
  "$TEST_TMPDIR/benchmarks.svg"

# This compiler's programs report a checksum of 1.
cat >"$TEST_TMPDIR/wrong" <<'END'
#!/usr/bin/env bash
printf '#!/bin/sh\necho seconds 1 checksum 1 rate 1 GFLOP/s 1 GB/s\n' >"${*: -1}"
chmod +x "${*: -1}"
END
chmod +x "$TEST_TMPDIR/wrong"
status=0
compare --hetc "$TEST_TMPDIR/wrong" --tuning >"$TEST_TMPDIR/log" || status=$?
((status == 1))
grep 'Tuning mode' "$TEST_TMPDIR/log"
grep 'Failed.*and a plain build' "$TEST_TMPDIR/log"
