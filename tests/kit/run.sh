#!/usr/bin/env bash
# Runs the kit's tests and benchmarks on one device, and prints a table. See README.md.
set -uo pipefail

usage() {
  cat <<'END'
usage: run.sh [OPTION...] [PATTERN]
Runs the programs whose names match the extended regular expression PATTERN; by default, all.
  --device TYPE     nvidia (the default), multicore, or emu, which has no benchmarks
  --jobs N          tests to run at a time (4); benchmarks always run alone
  --timeout S       seconds for each program (60; 600 with --sanitize)
  --sanitize TOOL   run the tests under compute-sanitizer: memcheck, racecheck, synccheck, initcheck
  --tests           run only the tests
  --benchmarks      run only the benchmarks
  --targets         only time the benchmarks beside their CUDA versions, and judge the targets
  --small           give the benchmarks tiny inputs
END
}

refuse() {
  echo "run.sh: $1" >&2
  exit 2
}

device=nvidia jobs=4 limit='' sanitizer='' folders=(tests benchmarks) scale=gpu pattern=.
while (($#)); do
  case $1 in --device | --jobs | --timeout | --sanitize) (($# > 1)) || refuse "$1 needs a value" ;; esac
  case $1 in
    --device) device=$2 && shift ;;
    --jobs) jobs=$2 && shift ;;
    --timeout) limit=$2 && shift ;;
    --sanitize) sanitizer=$2 && shift ;;
    --tests | --benchmarks) folders=("${1#--}") ;;
    --targets) folders=() ;;
    --small) scale=small ;;
    --help) usage && exit ;;
    -*) refuse "unknown option $1; see --help" ;;
    *) pattern=$1 ;;
  esac
  shift
done
if [[ -n $sanitizer ]]; then
  ((${#folders[@]} > 0)) || refuse '--sanitize is for the tests, not for --targets'
  command -v compute-sanitizer >/dev/null || refuse 'compute-sanitizer is not on PATH'
  # Above the statuses that count as a program's own error exit.
  export HETC_TEST_WRAPPER="compute-sanitizer --tool $sanitizer --error-exitcode 200"
  limit=${limit:-600}
fi
limit=${limit:-60}
[[ $jobs =~ ^[1-9][0-9]*$ && $limit =~ ^[1-9][0-9]*$ ]] || refuse '--jobs and --timeout take positive numbers'

cd "$(dirname "$0")" || exit
export ACC_DEVICE_TYPE=$device
if [[ $device == nvidia ]] && command -v nvidia-smi >/dev/null; then
  nvidia-smi --query-gpu=name,driver_version,compute_cap --format=csv,noheader
fi
((${#folders[@]} > 0)) || exec bash targets.sh "$scale" "$limit" "$pattern"
logs=$(mktemp -d) || exit
trap 'rm -r "$logs"' EXIT

select_programs() {
  local program
  [[ " ${folders[*]} " == *" $1 "* ]] || return 0
  for program in "$1"/*; do
    [[ $program == tests/cuda.* && $device != nvidia ]] && continue
    # The other benchmarks are for --targets.
    [[ $1 == benchmarks && ! $program =~ _(c|cpp|fortran)$ ]] && continue
    [[ $program != *.cases && ${program#*/} =~ $pattern ]] && echo "${program#*/}"
  done
}

# Runs a command, leaving its output in NAME.log and its row of the table in NAME.row.
record() {
  local name=$1 result=FAILED start=$SECONDS
  shift
  timeout --kill-after=5 "$limit" "$@" >"$logs/$name.log" 2>&1
  case $? in
    0) result=passed ;;
    124 | 137) result=TIMEOUT ;;
  esac
  [[ $result == passed ]] || touch "$logs/$name.failed"
  printf '%-44s %-8s %4d s  %s\n' "$name" "$result" $((SECONDS - start)) \
    "$(sed -n 's/^seconds .* rate *//p' "$logs/$name.log")" >"$logs/$name.row"
}

run_test() {
  local cases=()
  [[ -f tests/$1.cases ]] && cases=("tests/$1.cases")
  # These programs trap on purpose, which the sanitizer would report.
  [[ -n $sanitizer && $1 == *.errors ]] && local -x HETC_TEST_WRAPPER=''
  record "$1" bash check_program.sh "tests/$1" "${cases[@]}"
}

mapfile -t tests < <(select_programs tests)
benchmarks=()
[[ $device == emu || -n $sanitizer ]] || mapfile -t benchmarks < <(select_programs benchmarks)
total=$((${#tests[@]} + ${#benchmarks[@]}))
((total > 0)) || refuse 'no program is selected'

echo "device: $device"
for name in "${tests[@]}"; do
  while (($(jobs -pr | wc -l) >= jobs)); do wait -n; done
  run_test "$name" &
done
wait
for name in "${tests[@]}"; do cat "$logs/$name.row"; done
for name in "${benchmarks[@]}"; do
  record "$name" bash measure.sh "$scale" "benchmarks/$name"
  cat "$logs/$name.row"
done

failed=0
for name in "${tests[@]}" "${benchmarks[@]}"; do
  [[ -f $logs/$name.failed ]] || continue
  failed=$((failed + 1))
  printf '\n--- %s\n' "$name"
  tail -n 40 "$logs/$name.log"
done
printf '\n%d passed, %d failed\n' $((total - failed)) "$failed"
((failed == 0))
