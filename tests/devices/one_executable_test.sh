# shellcheck shell=bash disable=SC2154  # `script` is run_cases.sh's.
# One executable for every device takes the best that a machine has, and needs none of them.

# shellcheck source=tests/devices/mocks.sh
source "${script%/*}/mocks.sh"

test_it_runs_on_whatever_is_there() {
  is_quiet hetc -fopenacc -O2 --offload-arch=cpu,sm_80,sm_90,gfx90a,spirv64 sum.c

  ldd a.out | grep -vE 'linux-vdso|ld-linux|lib(c|m|mvec|stdc\+\+|gcc_s)\.so' >others || true
  lacks . others
  prints 'sum 2000' on_bare_machine ./a.out
  prints 'launch multicore' on_bare_machine HETC_TRACE=1 ./a.out

  # Without a toolkit there is only PTX.
  local code=ptx
  [[ -z $CUDA_PATH ]] || code=binary
  prints "load $code sm_90" on_nvidia 90 ./a.out
  prints "load $code sm_80" on_nvidia 86 ./a.out
  prints 'load ptx sm_90' on_nvidia 120 ./a.out
  prints 'streams 1 0' on_nvidia 90 ./a.out
  prints 'load gfx90a' on_radeon gfx90a:sramecc+:xnack- ./a.out

  local both=(env LD_LIBRARY_PATH="$tests/mock_cuda:$tests/mock_hip" HETC_TRACE=1)
  prints 'launch nvidia' "${both[@]}" ./a.out
  prints 'launch radeon' "${both[@]}" ACC_DEVICE_TYPE=radeon ./a.out
  prints 'launch radeon' "${both[@]}" MOCK_CUDA_CHIPS=75 ./a.out
  prints 'launch multicore' "${both[@]}" MOCK_CUDA_CHIPS=75 MOCK_HIP_GPUS=gfx1100 ./a.out
}

test_a_gpu_build_without_a_gpu_is_portable() {
  hetc -acc=gpu --print-actions=dot sum.c >actions
  lacks gfx906 actions
}
