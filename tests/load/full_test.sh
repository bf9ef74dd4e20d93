# shellcheck shell=bash disable=SC2154  # `script` is run_cases.sh's, and the others are failures.sh's.
# What takes too long, or too much memory, for every run of the tests.

# shellcheck source=tests/load/failures.sh
source "${script%/*}/failures.sh"

acc=(hetc -fopenacc -O2 --cuda-path=none)

test_failures_of_nvidia() {
  "${acc[@]}" --offload-arch=emu,sm_90 "$runnable" workload.c
  export LD_LIBRARY_PATH=$tests/mock_cuda ACC_DEVICE_TYPE=nvidia
  fail_each_call MOCK_CUDA_FAIL_CALL=- ./a.out
  # The driver is out of memory.
  fail_each_call MOCK_CUDA_FAIL_CALL= MOCK_CUDA_FAIL_RESULT=2 ./a.out large
}

test_failures_of_radeon() {
  "${acc[@]}" --offload-arch=emu,gfx1100 "$runnable" workload.c
  fail_each_call MOCK_CUDA_FAIL_CALL= LD_LIBRARY_PATH="$tests/mock_hip" MOCK_HIP_GPUS=gfx1100 \
    ACC_DEVICE_TYPE=radeon ./a.out
}

test_failures_of_opencl() {
  "${acc[@]}" --offload-arch=spirv64 workload.c
  fail_each_call FAIL_CALL= OPENCL_LAYERS="$tests/load/libfailing_layer.so" ./a.out
}

test_launches_on_opencl() {
  "${acc[@]}" --offload-arch=spirv64 launches.c
  ./a.out 1000000 | grep right
}

# runs_right DEVICE...
runs_right() {
  for device in "$@"; do ACC_DEVICE_TYPE=$device prints '^right$' ./a.out; done
}

test_sizes_past_32_bits() {
  "${acc[@]}" --offload-arch=cpu,emu,spirv64 huge.c
  runs_right multicore emu opencl
  hetc -fpolyhedral -O2 --offload-arch=cpu,emu huge.c
  runs_right multicore emu
  "${acc[@]}" --offload-arch=cpu,spirv64 huge.f90
  runs_right multicore opencl
  hetc -fpolyhedral -O2 --offload-arch=cpu huge.f90
  runs_right multicore
}
