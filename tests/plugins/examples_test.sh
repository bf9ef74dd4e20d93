# shellcheck shell=bash
# The example plugins, loaded, beyond their own tests. The cases run under tests/driver/run_cases.sh.

opencl=--load-plugin=$(realpath examples/opencl_kind/opencl.so)
solo=--load-plugin=$(realpath examples/solo_target/solo.so)

test_opencl_kernels_are_right() {
  needs_plugins emu
  local flags
  for flags in '-O0 -save-temps' '-O2 -g -march=native -cl-std=CL2.0'; do
    # shellcheck disable=SC2086
    is_quiet hetc "$opencl" -fopencl --run run_kernels.c kernels.cl other.cl $flags
  done
  prints '^200$' hetc "$opencl" -E -P -x cl - -cl-std=CL2.0 <<<__OPENCL_C_VERSION__
}

test_opencl_objects_link_from_an_archive_and_check_their_launches() {
  needs_plugins emu
  is_quiet hetc "$opencl" -c kernels.cl other.cl
  ar rcs kernels.a kernels.o other.o
  refuses "'opencl', which no plugin" hetc kernels.o other.o
  is_quiet hetc "$opencl" -fopencl -x c++ run_kernels.c -x none kernels.a
  is_quiet ./a.out
  refuses "run_kernels.c:[0-9]+: error: the kernel 'reverse_and_sum' takes 3 arg" ./a.out count
  refuses 'takes 8 bytes as argument 1' ./a.out size
  refuses 'does not divide' ./a.out global
  refuses 'requires a work-group size of 64' ./a.out local
}

test_opencl_says_what_it_lacks() {
  needs_plugins emu
  echo 'kernel void k(global int* a) { *a = mad_sat(*a, 2, 3); }' >lacks.cl
  refuses "lacks.cl: error: the built-in function 'mad_sat" hetc "$opencl" -c lacks.cl
  echo 'kernel void k(int4 a) { printf("%v4hld", a); }' >lacks.cl
  refuses 'printf cannot print vectors' hetc "$opencl" -c lacks.cl
  refuses 'runs only on emu' hetc "$opencl" "$solo" --offload-arch=solo -fopencl --run run_kernels.c \
    kernels.cl other.cl
  fails opencl_kernel_places hetc "$opencl" -fopencl run_kernels.c other.cl
}

test_an_outside_device_is_chosen_like_a_gpu() {
  is_quiet hetc "$solo" -fopenacc --offload-arch=cpu,solo loop.f90
  prints '^hetc: launch solo:0 ' env HETC_TRACE=1 ./a.out
  prints '^hetc: launch solo:0 ' env HETC_TRACE=1 ACC_DEVICE_TYPE=SOLO ./a.out
  prints '^hetc: launch multicore:0 ' env HETC_TRACE=1 ACC_DEVICE_TYPE=multicore ./a.out
  refuses 'the types are .*solo' env ACC_DEVICE_TYPE=duo ./a.out
  refuses "did you mean 'solo'" hetc "$solo" -fopenacc --offload-arch=sol -c loop.c
}

test_an_outside_back_end_reaches_each_kind_of_link() {
  export HETC_TRACE=1
  hetc "$solo" -fopenacc --offload-arch=solo -fPIC -c loop.c
  hetc "$solo" --device-link loop.o -o device.o
  g++ loop.o device.o -o by_gcc
  prints 'launch solo:0' ./by_gcc
  hetc "$solo" loop.o device.o -o by_hetc
  prints 'launch solo:0' ./by_hetc
  hetc "$solo" -shared loop.o -o libloop.so
  g++ "$PWD/libloop.so" -o from_library
  prints 'launch solo:0' ./from_library
}
