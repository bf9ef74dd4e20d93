# shellcheck shell=bash
# The options of -fpolyhedral, its remarks and dumps, and where its regions run.

# lacks PATTERN COMMAND...: it succeeds, and no line of its output matches.
lacks() {
  local output
  output=$("${@:2}" 2>&1) || fail "'${*:2}' failed: $output"
  ! grep -qE -- "$1" <<<"$output" || fail "'${*:2}' printed '$1': $output"
}

test_bad_options() {
  refuses "'0' in '-fpolyhedral-tile-sizes=8,0'" hetc -fpolyhedral-tile-sizes=8,0 -c nests.c
  refuses "invalid value '' " hetc -fpolyhedral-tile-sizes= -c nests.c
  refuses 'at most 1024 threads' hetc -fpolyhedral-block-sizes=64,32 -c nests.c
  refuses "'tree' in" hetc -fpolyhedral-dump=code,tree -c nests.c
  refuses '-S gives' hetc -fpolyhedral -fpolyhedral-dump=asm --offload-arch=cpu -c nests.c
  prints "unused.*-Minfo" hetc -Minfo -c nests.c
}

test_phases() {
  prints '"--offload-arch=cpu[,"]' hetc -fpolyhedral -c nests.c -###
  lacks 'offload-arch=[^"]*cpu' hetc -fpolyhedral -acc=gpu -c nests.c -###
  lacks plain-loops hetc -fpolyhedral -fno-polyhedral nests.c -ccc-print-phases
  hetc -fpolyhedral -fopenacc -fmanaged-memory nests.c -ccc-print-phases >phases 2>&1
  [[ $(grep -oE 'plain-loops|kernels|allocations' phases | xargs) == 'plain-loops kernels allocations' ]]
}

test_remarks() {
  hetc -fpolyhedral -O2 -Minfo -c nests.c nests.f90 templates.cpp 2>remarks
  prints '^nests.c:5: remark: ' cat remarks
  prints '^nests.c:11: remark: .*totals' cat remarks
  prints '^nests.c:15: remark: not parallel: .*call' cat remarks
  prints '^nests.f90:3: remark: ' cat remarks
  prints '^nests.f90:9: remark: .*totals' cat remarks
  prints '^1$' grep -c '^templates.cpp:3: remark: ' remarks
  is_quiet sort --check --stable -t: -k2,2n <(grep ^nests.c remarks)
  prints '^nests.c:5: remark: ' hetc -fpolyhedral -Minfo=accel,loop -c nests.c
}

test_the_quota_leaves_loops_as_they_are() {
  prints '^tangle.c:2: remark: not parallel: .*quota' hetc -fpolyhedral -O2 -Minfo -c tangle.c
  lacks hetc_launch nm tangle.o
}

test_debug_sections_stay_as_asked() {
  is_quiet hetc -fpolyhedral -O2 --offload-arch=cpu,emu -c nests.c -o c.o
  is_quiet hetc -fpolyhedral -O2 --offload-arch=cpu,emu -c nests.f90 -o fortran.o
  lacks '\.debug_' readelf -SW c.o fortran.o
  is_quiet hetc -fpolyhedral -O2 -g -c nests.f90
  prints '\.debug_info' readelf -SW nests.o
}

test_dumps() {
  prints 'nests.c:5: schedule' hetc -fpolyhedral -O2 -fpolyhedral-dump=schedule -c nests.c
  prints 'for \(' hetc -fpolyhedral -O2 -fpolyhedral-dump=code -c nests.c
  prints '\b13\b' hetc -fpolyhedral -O2 -fpolyhedral-dump=code -fpolyhedral-tile-sizes=13 -c nests.c
  prints 'call .*@hetc.loop.begin' hetc -fpolyhedral -O2 -fpolyhedral-dump=ir -c nests.c
  hetc -fpolyhedral -O2 -fpolyhedral-dump=asm --offload-arch=sm_90,emu --cuda-path=none nests.c 2>asm
  prints '\.entry hetc_nests_c_5' cat asm
  prints '^hetc_nests_c_5.*:' cat asm
  prints 'ld\.shared' cat asm
  prints 'bar(rier)?\.sync' cat asm
}

test_block_sizes() {
  is_quiet hetc -fpolyhedral -O2 --offload-arch=emu -fpolyhedral-block-sizes=2,64 nests.c
  prints 'launch emu.* nests.c:5 .*lanes=128' env HETC_TRACE=1 ./a.out 67
}

test_the_cost_model_and_what_overrides_it() {
  export HETC_TRACE=1 ACC_NUM_CORES=2
  hetc -fpolyhedral -O2 --offload-arch=cpu,emu,sm_90 --cuda-path=none nests.c
  lacks 'launch (multicore|emu|nvidia)|warning' ./a.out 3
  prints 'launch multicore:0 nests.c:5 gangs=2' ./a.out 211
  lacks 'libcuda|warning' env LD_DEBUG=libs ./a.out 211
  prints 'upload emu:1 nests.c:5 a bytes=72' env ACC_DEVICE_TYPE=emu ACC_DEVICE_NUM=1 ./a.out 3
  lacks 'launch multicore' env ACC_DEVICE_TYPE=host ./a.out 211
}

test_openmp_threads_keep_their_work() {
  is_quiet hetc -fpolyhedral -fopenmp -O2 --offload-arch=cpu,emu threads.c
  prints '^value 100005$' ./a.out
  lacks 'launch (multicore|emu)' env HETC_TRACE=1 ACC_DEVICE_TYPE=emu ./a.out
}

test_math_that_the_file_observes_is_libms() {
  local command=(env HETC_TRACE=1 hetc -fpolyhedral -O2 --offload-arch=emu --run math.c)
  prints 'launch emu' "${command[@]}"
  prints '^domain error 1$' "${command[@]}" -DREADS_ERRNO
  lacks 'launch emu' "${command[@]}" -ffp-model=strict
}

test_managed_memory_with_other_linkers_and_allocators() {
  export HETC_TRACE=1
  hetc -fpolyhedral -fmanaged-memory -O2 --offload-arch=emu -c nests.c
  hetc --device-link nests.o -o device.o
  g++ nests.o device.o -o by_gcc
  prints 'launch emu' ./by_gcc 5
  lacks 'upload' ./by_gcc 5
  echo 'int main() { int* volatile number = new int; delete number; }' >main.cpp
  prints '^own new$' hetc -fmanaged-memory -O2 --offload-arch=emu --run main.cpp own_new.cpp
}

# repeated COUNT TEXT: the text that often, with its number for each @.
repeated() {
  local i
  for ((i = 0; i < $1; i++)); do echo "${2//@/$i}"; done
}

test_loops_past_a_limit_are_left_alone() {
  local start='void f(int n, double* restrict a) { for (int t = 0; t < n; t++) {'
  echo "$start $(repeated 64 'for (int i = 0; i < n; i++) a[i] += @.5;') }}" >loops.c
  echo "$start $(repeated 12 'for (int i@ = 0; i@ < n; i@++)') a[i11] += 1; }}" >levels.c
  echo "$start $(repeated 257 'a[257L * t + @] += 1;') }}" >stores.c
  hetc -fpolyhedral --offload-arch=cpu -Minfo -c loops.c levels.c stores.c 2>remarks
  prints '^loops.c:1: remark: not parallel: it has over 64 loops' cat remarks
  prints '^loops.c:64: remark: parallel' cat remarks
  prints '^levels.c:1: remark: not parallel: it has over 12 levels' cat remarks
  prints '^stores.c:1: remark: not parallel: it has over 256 assignments' cat remarks
}

# Its descriptors bring a dozen parameters, whose ranges would cost isl the GPU's version.
test_strided_nest_stays_within_the_quota() {
  prints 'strided.f90:.* kernels on a GPU' hetc -fpolyhedral -O1 --offload-arch=emu -Minfo -c strided.f90
}

# Its schedule's tableau grows large, and isl's own count of operations would let it run for minutes.
test_the_quota_counts_the_size_of_a_tableau() {
  prints 'cuts.f90:.* remark: parallel' \
    timeout 60 hetc -fpolyhedral -O2 --offload-arch=cpu,emu -Minfo -c cuts.f90
}

# A blend reads 16 bytes of memory, and the array may end after 4.
test_unoptimised_code_reads_only_the_element_that_it_selects() {
  for kind in -fpolyhedral -fopenacc; do
    hetc "$kind" -O0 -march=x86-64-v3 --offload-arch=cpu -S merge.f90
    prints vblendvps cat merge.s
    lacks 'vblendv.*\(%r' cat merge.s
  done
}

# Polly would take minutes over the conditions under which its bounds do not wrap.
test_the_model_has_a_quota() {
  prints "wraps.c:6: remark: not parallel: its model exceeds the analysis's quota" \
    timeout 60 hetc -fpolyhedral -O1 -Minfo -c wraps.c
}
