#!/usr/bin/env bash
# Each argument is PROGRAM:SIZE. On emu, each array access of each kernel may touch the sectors that
# its bytes fill, and one more in each request for each row that may start within a sector.
set -euo pipefail
export LC_ALL=C ACC_DEVICE_TYPE=emu HETC_TRANSACTIONS=1

for run in "$@"; do
  echo "$run"
  "${run%:*}" "${run##*:}" 1 2>&1 | awk '
    BEGIN {
      # No order of the lanes helps with these. The first two go where the data says; the others
      # are one field of an array of structures, whose other fields use the rest of the sectors.
      scattered = "spmv[.a-z0-9]*:[0-9]+ load x |deposit.f90:[0-9]+ atomic "
      fields = "(nbody.cpp|lennard_jones.f90):"
    }
    /^hetc:   / && $0 !~ scattered {
      for (i = 0; i < 3; i++) { split($(NF - i), pair, "="); count[pair[1]] = pair[2] }
      seen = 1
      if (count["requests"] < 4) next  # The end of an array.
      if (count["sectors"] > count["least"] * ($0 ~ fields ? 4 : 1) + 4 * count["requests"]) { print; bad = 1 }
    }
    END { exit bad || !seen }'
done
