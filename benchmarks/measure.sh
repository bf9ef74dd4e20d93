#!/usr/bin/env bash
# usage: measure.sh small|gpu PROGRAM
# Runs one benchmark on the input of that scale, and fails if its checksum is not the serial one.
set -euo pipefail

name=${2##*/}
# The size, the steps, the checksum of a build with no directives, and the relative tolerance.
case ${name%%_*}/$1 in
  jacobi/small) row='75 2 1.959865237634e+02 1e-9' ;;
  jacobi/gpu) row='8001 2 2.034926857114e+02 1e-9' ;;
  nbody/small) row='101 2 7.193460017916e-01 1e-4' ;;
  nbody/gpu) row='30001 1 1.115458446454e+02 1e-4' ;;
  spmv/small) row='1001 2 6.035030992063e+04 1e-9' ;;
  spmv/gpu) row='3000001 5 1.810538110197e+08 1e-9' ;;
  *) echo "measure.sh: $name has no input of scale $1" >&2 && exit 2 ;;
esac
read -r size steps serial tolerance <<<"$row"

"$2" "$size" "$steps" |
  LC_ALL=C awk -v serial="$serial" -v tolerance="$tolerance" -f "$(dirname "$0")/agree.awk"
