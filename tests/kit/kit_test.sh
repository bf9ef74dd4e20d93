#!/usr/bin/env bash
# Unpacks the GPU kit and tries its script on the CPU: it must pass, and notice programs that do not.
set -euo pipefail

(($(stat -Lc %s "$1") < 40 * 1024 * 1024)) || { echo 'the kit is over 40 MiB' && exit 1; }
mkdir "$TEST_TMPDIR/a folder"
tar -xf "$1" -C "$TEST_TMPDIR/a folder"
kit="$TEST_TMPDIR/a folder/gpu_kit"

"$kit/run.sh" --device multicore --small '^[^.]*$|errors|examples' | tee "$TEST_TMPDIR/table"
grep -qE '^nbody_fortran +passed .* GFLOP/s .* GB/s$' "$TEST_TMPDIR/table"
grep -qE '^[0-9]+ passed, 0 failed$' "$TEST_TMPDIR/table"

# Without a GPU only hetc's side of each row runs.
"$kit/run.sh" --device multicore --small --targets >"$TEST_TMPDIR/table" 2>&1 || true
grep "FAILED: hetc's" "$TEST_TMPDIR/table" && exit 1
grep -q '^triad  ' "$TEST_TMPDIR/table"

printf '#!/bin/sh\necho wrong answer; exit 1\n' >"$kit/tests/planted.wrong"
printf '#!/bin/sh\nexec sleep 30\n' >"$kit/tests/planted.slow"
chmod +x "$kit"/tests/planted.*
"$kit/run.sh" --device multicore --timeout 2 planted >"$TEST_TMPDIR/table" && exit 1
cat "$TEST_TMPDIR/table"
grep -qE '^planted.slow +TIMEOUT' "$TEST_TMPDIR/table"
grep -qx 'wrong answer' "$TEST_TMPDIR/table"
grep -qx '0 passed, 2 failed' "$TEST_TMPDIR/table"
