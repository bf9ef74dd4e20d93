#!/usr/bin/env bash
# usage: answer_test.sh PLAIN PROGRAM TOLERANCE SIZE STEPS
# On multicore and on emu, PROGRAM must give the checksum of the plain build.
set -euo pipefail
export LC_ALL=C ACC_NUM_CORES=3

serial=$("$1" "$4" "$5" 2 | awk '{ print $4 }')
for device in multicore emu; do
  echo "$device"
  ACC_DEVICE_TYPE=$device "$2" "$4" "$5" 2 |
    awk -v serial="$serial" -v tolerance="$3" -f benchmarks/agree.awk
done
