# shellcheck shell=bash
# What users see of NVIDIA GPUs, through the mock driver.

export LD_LIBRARY_PATH=$TEST_SRCDIR/$TEST_WORKSPACE/tests/mock_cuda

test_list_devices() {
  prints '^multicore +0 +cpu +multicore CPU, 3 threads$' env ACC_NUM_CORES=3 hetc --list-devices
  prints '^emu +1 +emu ' hetc --list-devices
  prints '^nvidia +1 +sm_90 +Mock GPU 90, 4.0 GiB, CUDA 13.0$' env MOCK_CUDA_CHIPS=80,90 hetc --list-devices
  prints '^nvidia +0 +sm_990 .*cannot build for it' env MOCK_CUDA_CHIPS=990 hetc --list-devices
  prints '^nvidia +- +- +none: .*CUDA_ERROR_NO_DEVICE' env MOCK_CUDA_CHIPS= hetc --list-devices
}

test_routines_that_are_not_inlined() {
  local build=(hetc -fopenacc -O2 --offload-arch=sm_80 --cuda-path=none r.c)
  cat >r.c <<'END'
int printf(const char*, ...);
#pragma acc routine seq
int f(int (*print)(const char*, ...), int n) {
  int a[n + 1];
  for (int i = 0; i <= n; ++i) a[i] = print ? print("x") : i;
  return n == 0 ? 0 : a[f(print, n - 1) % n] + f(print, n / 2);
}
int main(int n, char** v) {
#pragma acc serial copy(n)
  n = f(PRINT, n);
  return n;
}
END
  is_quiet "${build[@]}" -DPRINT=0
  refuses '^r.c:9: error: .*address of printf' "${build[@]}" -DPRINT=printf -o other
}

test_errors_name_their_cause_and_line() {
  is_quiet hetc -fopenacc -O2 --offload-arch=emu,sm_90 --cuda-path=none faults.c
  export ACC_DEVICE_TYPE=nvidia
  prints '^value 49950$' ./a.out none
  prints '^hetc: compare nvidia:0 .*faults.c:402 agrees' env HETC_COMPARE=1 HETC_TRACE=1 ./a.out none
  prints 'faults.c:100 +nvidia:0 +[0-9.]+ +[1-9]' env HETC_PROFILE=1 ./a.out none
  refuses "faults.c:400: error: out of device memory: 'big.* needs 8388608 bytes, .*Mock GPU" \
    env MOCK_CUDA_MEMORY=4000000 ./a.out none
  refuses 'faults.c:100: error: the launch of 1,1,1 gangs .*LAUNCH_OUT_OF_RESOURCES' \
    env MOCK_CUDA_FAIL=cuLaunchKernel:701 ./a.out none
  refuses 'faults.c:100: error: the NVIDIA driver is too old.* CUDA 11.4, .*sm_90 needs CUDA 11.8' \
    env MOCK_CUDA_VERSION=11040 ./a.out none
  local failed='faults.c:100: error: a kernel failed on the GPU: CUDA_ERROR_LAUNCH_FAILED \([a-z ]*\)'
  refuses "$failed$" ./a.out trap
  refuses "$failed; the driver reported it at .*faults.c:300$" ./a.out late
  refuses "$failed.*may instead be the kernel at .*faults.c:200 .CUDA_LAUNCH_BLOCKING" ./a.out rival
  refuses "$failed$" env CUDA_LAUNCH_BLOCKING=1 ./a.out rival
}
