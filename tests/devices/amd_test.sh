# shellcheck shell=bash disable=SC2154  # `script` is run_cases.sh's, and `runnable` is mocks.sh's.
# The gfxNNN archs and the `radeon` back end. The mock checks each launch against the code object.

# shellcheck source=tests/devices/mocks.sh
source "${script%/*}/mocks.sh"

acc=(hetc -fopenacc -O2)

test_wavefronts_are_the_processors() {
  is_quiet "${acc[@]}" --offload-arch=gfx90a,emu:wave64 "$runnable" sum.c
  prints 'sum 2000 on Mock Radeon, streams 0 1' on_radeon gfx90a ./a.out
  is_quiet "${acc[@]}" --offload-arch=gfx1100,emu "$runnable" sum.c
  prints 'sum 2000 on Mock Radeon' on_radeon gfx1100 ./a.out
}

test_the_best_target_id_is_loaded() {
  "${acc[@]}" --offload-arch=cpu,gfx90a:xnack+,gfx90a:xnack-,gfx942:sramecc-,gfx1100,gfx11-generic sum.c
  prints 'load gfx90a:xnack- version 5' on_radeon gfx90a:sramecc+:xnack- ./a.out
  prints 'load gfx90a:xnack\+' on_radeon gfx90a:sramecc+:xnack+ ./a.out
  prints 'load gfx1100 ' on_radeon gfx1100 ./a.out
  prints 'load gfx11-generic version 6' on_radeon gfx1151 ./a.out
  prints 'load gfx1100 ' on_radeon gfx1030,gfx1100 ./a.out
  prints 'sum 2000' on_radeon gfx942:sramecc+:xnack- ./a.out
  fails 'cannot run code for .*gfx942:sramecc-' on_radeon gfx942:sramecc+:xnack- ACC_DEVICE_TYPE=radeon ./a.out
}

test_failures_name_their_cause_and_line() {
  "${acc[@]}" --offload-arch=gfx90a sum.c
  fails '^sum.c:10: error: .*memory.*values' on_radeon gfx90a MOCK_CUDA_MEMORY=1000000 ./a.out 1000
  fails '^sum.c:10: error: the launch of .* gangs .*hipErrorLaunchOutOfResources' \
    on_radeon gfx90a MOCK_CUDA_FAIL=cuLaunchKernel:701 ./a.out
  fails '^sum.c:10: error: the HIP runtime is too old.*HIP 5.2.*-mcode-object-version=4' \
    on_radeon gfx90a MOCK_HIP_VERSION=50221153 ./a.out
  fails '^sum.c:10: error: .*radeon.*hipErrorNoDevice' on_radeon '' ./a.out
  fails '^sum.c:10: error: .*the HIP runtime is not installed' on_bare_machine ./a.out
  fails 'HETC_HIP_STACK_BYTES failed' on_radeon gfx90a HETC_HIP_STACK_BYTES=9999999 ./a.out
}

test_each_rocm_is_found() {
  "${acc[@]}" --offload-arch=gfx90a,emu:wave64 -mcode-object-version=4 "$runnable" sum.c
  for major in 5 6; do
    mkdir "rocm$major"
    cp "$tests/mock_hip/libamdhip64.so.7" "rocm$major/libamdhip64.so.$major"
    prints 'sum 2000 on Mock' env LD_LIBRARY_PATH="rocm$major" MOCK_HIP_VERSION="${major}0200000" ./a.out
  done
  mkdir -p opt/lib
  cp "$tests/mock_hip/libamdhip64.so.7" opt/lib
  prints 'load gfx90a version 4' on_bare_machine ROCM_PATH=opt ./a.out
}

test_managed_memory_is_coarse_grained() {
  "${acc[@]}" --offload-arch=gfx90a,emu:wave64 -fmanaged-memory "$runnable" sum.c
  prints coarse-grained on_radeon gfx90a ./a.out
  prints 'sum 2000 on Mock' on_radeon gfx90a ./a.out
}

test_kernels_have_the_c_library() {
  is_quiet "${acc[@]}" --offload-arch=gfx942,emu:wave64 -ffp-model=strict -save-temps "$runnable" library.c -lm
  prints hidden_hostcall_buffer cat a.out-gfx942.s
  prints hidden_heap_v1 cat a.out-gfx942.s
  prints 'uses_dynamic_stack: true' cat a.out-gfx942.s
  prints '^descended w 0 0.479' on_radeon gfx942 ./a.out
  fails '^library.c:5[0-9]: error: a kernel failed on the GPU' on_radeon gfx942 ./a.out assert
}

test_float_atomics_are_instructions() {
  local link=("${acc[@]}" -shared -fPIC -save-temps atomics.c)
  "${link[@]}" --offload-arch=gfx90a,gfx942,gfx1100
  prints global_atomic_add_f64 cat a.out-gfx90a.s
  # The loop is for tiny addends, which this processor would flush.
  prints 'global_atomic_add_f32' cat a.out-gfx90a.s
  prints 'global_atomic_cmpswap ' cat a.out-gfx90a.s
  lacks cmpswap a.out-gfx942.s
  prints global_atomic_add_f32 cat a.out-gfx1100.s
  "${link[@]}" --offload-arch=gfx90a -fatomic-fine-grained-memory
  lacks atomic_add_f a.out-gfx90a.s
}

test_what_is_missing_is_an_error() {
  is_quiet "${acc[@]}" --offload-arch=gfx90a --rocm-path=nowhere sum.c
  refuses '^library.c:[0-9]+: error: .*calls a math function.*rocm-device-libs' \
    "${acc[@]}" --offload-arch=gfx90a --rocm-path=nowhere library.c -lm -o other
  printf 'int printf(const char*, ...);\nint main(int n, char** v) {\n#pragma acc serial\nprintf(ARGUMENTS);\n}\n' >p.c
  refuses '^p.c:3: error: .*no integer' "${acc[@]}" --offload-arch=gfx90a -w '-DARGUMENTS="%f",n*1.if' p.c -o other
  refuses '^p.c:3: error: .*not constant' "${acc[@]}" --offload-arch=gfx90a '-DARGUMENTS=v[0],v[1]' p.c -o other
  refuses "use 4, 5 or 6" "${acc[@]}" --offload-arch=gfx90a -mcode-object-version=3 -c sum.c
  refuses "needs '-mcode-object-version=6'" "${acc[@]}" --offload-arch=gfx9-generic -mcode-object-version=5 sum.c -o other
}

test_emu_has_one_width() {
  refuses "'emu' and 'emu:wave64' conflict" "${acc[@]}" --offload-arch=emu,emu:wave64 -c sum.c
  refuses "did you mean 'emu:wave64'" "${acc[@]}" --offload-arch=emu:wave46 -c sum.c
  refuses "CUDA and HIP take 'emu'" hetc -x hip -nogpuinc --offload-arch=emu:wave64 -c atomics.c
}
