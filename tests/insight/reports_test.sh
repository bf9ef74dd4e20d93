# shellcheck shell=bash
# Plants faults in each language, and follows the tutorial. The cases run under tests/driver/run_cases.sh.

tutorial=$(realpath docs/tutorial.md)
export ACC_NUM_CORES=3

# at NAME: the place of the line that is marked @NAME in the file $source.
at() { echo "$source:$(grep -n "@$1\$" "$source" | cut -d: -f1)"; }

# The array `expected` has the text of each report, in the source's language.
check_present() {
  export ACC_DEVICE_TYPE=emu
  refuses "$(at absent): error: '.*' .${expected[absent]}, 80 bytes .* not present .* .${expected[half]}, .* by .*$(at half)\$" \
    ./a.out absent
  refuses "$(at partial): error: '.*' .${expected[partial]}, .* partly .* by .*$(at first); .*${expected[second]}, .* by .*$(at second)\$" \
    ./a.out partial
}

check_compare() {
  local ACC_DEVICE_TYPE=$1 HETC_COMPARE=1 output
  export ACC_DEVICE_TYPE HETC_COMPARE
  refuses "$(at shift): error: 'a.[0-9]+.' differs: it is [0-9]+ on $1:0 and [0-9]+ on the host" ./a.out dependence
  refuses "$(at stages): error: '${expected[member]}' differs" ./a.out stages
  prints "$(at grid): warning: '${expected[grid]}' differs: it is 1 on $1:0 and 2 on the host" ./a.out on_device
  prints "$(at sum): warning: 'sum' differs: it is 20000.00[12].* and 20000 " ./a.out on_device
  output=$(HETC_COMPARE_TOLERANCE=1e-6 ./a.out on_device 2>&1)
  [[ $output == *grid* && $output != *sum* ]] || fail "the tolerance is not heeded: $output"
  output=$(./a.out correct 2>&1 | tr -d ' ' | sort | xargs)
  [[ $output == '67200001 once' ]] || fail "a correct program printed: $output"
  prints "^hetc: compare $1:0 .* agrees async=2" env HETC_TRACE=1 ./a.out correct
}

check_profile() {
  export ACC_DEVICE_TYPE=emu
  prints "$(at repeats) +emu:0 +[0-9.]+ +5 +[0-9.]+ +5 +800000 +5 +800000\$" env HETC_PROFILE=1 ./a.out repeats
  prints "$(at repeats): note: transfer repeated .* 5 times and downloaded 5 times" env HETC_PROFILE=1 ./a.out repeats
  prints "$(at repeats) +multicore:0 +[0-9.]+ +5 +[0-9.]+ +0 +0 +0 +0\$" \
    env HETC_PROFILE=1 ACC_DEVICE_TYPE=multicore ./a.out repeats
  is_quiet env HETC_PROFILE=run.json ./a.out repeats
  python3 timeline.py run.json "$source"
}

check_language() {
  source=${*: -1}
  hetc -fopenacc --offload-arch=cpu,emu "$@"
  check_present
  check_compare emu
  check_compare multicore
  check_profile
}

declare -A expected=([absent]='a\[10000:10\]' [half]='a\[0:10000\]' [partial]='a\[0:20000\]'
  [second]='a\[20:19970\]' [member]='p\[[0-9]+\]\.at\[1\]' [grid]='grid\[2\]\[3\]')

test_c() {
  check_language -O2 -lm faults.c
  refuses 'HETC_COMPARE_TOLERANCE=fine is not a number' env HETC_COMPARE=1 HETC_COMPARE_TOLERANCE=fine ./a.out correct
  prints "cannot write '.*nowhere/run.json'" env HETC_PROFILE=nowhere/run.json ./a.out repeats
}

test_cpp() { check_language -O0 -x c++ faults.c; }

test_fortran() {
  expected=([absent]='a\(10000:10009\)' [half]='a\(0:9999\)' [partial]='a\(0:19999\)'
    [second]='a\(20:19989\)' [member]='p\([0-9]+\)%at\(2\)' [grid]='grid\(2,3\)')
  check_language -O1 faults.f90
}

test_each_process_has_a_timeline_whatever_the_file_is_called() {
  local name=$'a "b\\c"\té.c' file
  cp faults.c "$name"
  hetc -fopenacc --offload-arch=emu "$name" -lm
  HETC_PROFILE=run.json OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=2 ./a.out forks
  for file in run.rank1.json run.rank1.[0-9]*.json; do python3 timeline.py "$file" "$name"; done
}

test_remarks() {
  source=remarks.c
  hetc -fopenacc --offload-arch=cpu,emu -O2 -Minfo -c $source 2>remarks
  prints "$(at sum): remark: reduction of 'sum' .\+." cat remarks
  prints "$(at sum): remark: implicit copy of 'weights'" cat remarks
  prints "$(at sum): remark: no clause gives the size of 'at'" cat remarks
  prints "$(at sum): remark: on a CPU, loop is gang" cat remarks
  prints "$(at sum): remark: on a GPU, loop is gang vector.64." cat remarks
  prints "$(at call): remark: on a CPU, loop is scalar: it calls 'opaque'" cat remarks
  prints "$(at ordered): remark: loop is sequential" cat remarks
  prints "$(at ordered): remark: on a CPU, loop is scalar: it may write what it reads" cat remarks
  source=remarks.f90
  hetc -fopenacc --offload-arch=cpu,emu -O2 -Minfo -c $source 2>>remarks
  prints "$(at outer): remark: implicit copyin of 'a'" cat remarks
  prints "$(at inner): remark: on a GPU, loop is vector" cat remarks
  prints "$(at plain): remark: loop is sequential: no directive" cat remarks
  ! grep -E "implicit .* '(a\[|b')" remarks || fail 'a data region around it has that variable'

  is_quiet hetc -fopenacc --offload-arch=cpu,emu -O2 -fsave-optimization-record -c $source
  prints "^$(grep -c $source remarks)\$" grep -c '^Pass: *hetc$' remarks.opt.yaml
  prints '^Pass: *loop-vectorize$' cat remarks.opt.yaml
  # LLVM warns that an ELF object cannot point to this file.
  is_quiet hetc -fopenacc -O2 -w -fsave-optimization-record=bitstream -c remarks.c
  prints 'implicit copy of' grep -ao 'implicit copy of' remarks.opt.bitstream
}

# Runs the page's commands. Each line of output that it shows has to appear, up to any `...`.
test_the_tutorial() {
  local line
  needs_plugins openacc emu
  # shellcheck disable=SC2016  # The backquotes are Markdown's.
  block() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$tutorial"; }
  bash -o pipefail <(echo "trap 'echo it failed' ERR" && block sh) >log 2>&1
  while read -r line; do
    grep -qF -- "${line%...}" log || fail "the page shows '$line', but the commands print: $(<log)"
  done < <(block text)
  [[ $(grep -c '^it failed$' log) == 3 && $(grep -c 'error:' log) == 3 ]] ||
    fail "other commands fail than the three that the page says: $(<log)"
  exists run.json
}
