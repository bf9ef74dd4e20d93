# shellcheck shell=bash disable=SC2154  # `script` is run_cases.sh's, and the others are failures.sh's.
# What programs do at a fork, at exit, in libraries, with failing drivers and in odd environments.

# shellcheck source=tests/load/failures.sh
source "${script%/*}/failures.sh"

acc=(hetc -fopenacc -O1 --cuda-path=none)
all=('--offload-arch=cpu,emu,sm_90' "$runnable")
process=$TEST_TMPDIR/process
workload=$TEST_TMPDIR/workload
"${acc[@]}" "${all[@]}" -fopenmp tests/load/sources/process.cpp -o "$process"
"${acc[@]}" "${all[@]}" tests/load/sources/workload.c -o "$workload"
export LD_LIBRARY_PATH=$tests/mock_cuda ACC_NUM_CORES=3

# on DEVICE CASE
on() { ACC_DEVICE_TYPE=$1 CASE=$2 "$process"; }

test_statics_threads_and_exit() {
  for device in host multicore emu nvidia; do
    prints '^sum 3000$' on $device statics
    prints '^sum 2016000$' on $device openmp
    prints '^last 500$' on $device exit
    prints '^ended$' on $device exit_beside_threads
  done
}

test_fork() {
  for device in multicore emu; do
    for name in fork fork_in_region; do prints '^child 1000$' on $device $name; done
  done
  prints '^child 0$' on nvidia fork_first
  prints '^child 1000$' on nvidia fork_to_cpu
  for name in fork fork_in_region fork_and_test; do
    prints '(cpp:[0-9]+|acc_async_test): error: device nvidia:0 cannot be used in the child of a fork' on nvidia $name
    prints "^parent 1000, child's status 1$" on nvidia $name
  done
  prints "^parent 1000, child's status 0$" on nvidia fork_and_exit
}

test_plain_loops_in_a_child_leave_the_gpu_alone() {
  "${acc[@]}" "${all[@]}" -fpolyhedral -O2 forking_loops.c
  HETC_TRACE=1 ./a.out 2>trace | grep -q '^child 999000$'
  prints '^1$' grep -c 'launch nvidia' trace
  prints '^1$' grep -c 'launch multicore' trace
}

test_libraries_come_and_go() {
  gcc unloader.c -o plain
  for archs in cpu emu; do
    "${acc[@]}" --offload-arch=$archs -fPIC -shared -DADDEND=1 library.c -o libone.so
    "${acc[@]}" --offload-arch=$archs -fPIC -shared -DADDEND=10 library.c -o libten.so
    prints '^last 4400$' ./plain ./libone.so ./libten.so
    HETC_COMPARE=1 prints '^last 4400$' ./plain ./libone.so ./libten.so
  done
  "${acc[@]}" --offload-arch=emu unloader.c -o with_runtime
  HETC_CHECK=unwritten prints '^last 4400$' ./with_runtime ./libone.so ./libten.so
  refuses "partly present.*'values.*mapped by .*library.c:[0-9]" ./plain ./libone.so ./libten.so too_much
}

test_each_call_of_the_nvidia_driver_may_fail() {
  fail_each_call MOCK_CUDA_FAIL_CALL= ACC_DEVICE_TYPE=nvidia "$workload"
}

test_no_library_comes_from_the_current_folder() {
  "${acc[@]}" -fPIC -shared -DADDEND=1 --offload-arch=cpu library.c -o libone.so
  gcc -fPIC -shared trap.c -o trap.so
  gcc unloader.c -o plain
  mkdir lib
  for name in libcuda.so.1 libOpenCL.so.1 libamdhip64.so.{5,6,7} libhetc_rt.so libomp.so{,.5} tool.so; do
    cp trap.so "$name"
    cp trap.so "lib/$name"
  done
  unset LD_LIBRARY_PATH
  ROCM_PATH='' prints '^multicore' hetc --list-devices
  prints '^right$' "$workload"
  prints '^last 1200$' ./plain ./libone.so ./libone.so
  ACC_PROFLIB=tool.so refuses 'error: ACC_PROFLIB: tool.so' "$workload"
}

test_no_value_of_a_variable_is_a_crash() {
  local status output long
  long=$(printf 'x%.0s' {1..5000})
  for setting in ACC_{DEVICE_TYPE,DEVICE_NUM,NUM_CORES,PROFLIB}= \
    HETC_{TRACE,CHECK,TRANSACTIONS,PROFILE,COMPARE}= 'HETC_COMPARE=1 HETC_COMPARE_TOLERANCE=' \
    'ACC_DEVICE_TYPE=nvidia HETC_CUDA_'{STACK,HEAP}_BYTES= 'HETC_PROFILE=1 PMI_SIZE=2 PMI_RANK=' \
    'OMPI_COMM_WORLD_LOCAL_SIZE=2 OMPI_COMM_WORLD_LOCAL_RANK=' \
    'SLURM_LOCALID=1 SLURM_NODEID=1 SLURM_STEP_TASKS_PER_NODE='; do
    for value in '' ' ' -1 2147483647 99999999999999999999 nan '%s%n' $'\xff\r' ';,' / "$long" \
      '2(x-9223372036854775808),'; do
      status=0
      # shellcheck disable=SC2086  # A setting may be several.
      output=$(env ACC_DEVICE_TYPE=emu CASE=statics ${setting}"$value" "$process" 2>&1) || status=$?
      [[ $status:$output == 0:*'sum 3000'* || $status:$output == 1:*error:* ]] ||
        fail "$setting${value:0:30}: status $status: ${output:0:300}"
    done
  done
}
