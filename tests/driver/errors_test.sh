# shellcheck shell=bash
# Each fault gives one message and a non-zero exit, and leaves no output or temporary file.

test_syntax_errors() {
  echo 'int main(void) { return 0 }' >bad.c
  refuses '^bad.c:1:.*error: ' hetc -fopenacc bad.c twice.c -o program
  refuses '^bad.c:1:.*error: ' hetc -fopenacc -c -MD bad.c
  printf 'program bad\n  x = = 1\nend\n' >bad.f90
  fails 'bad.f90:2:.*error: ' hetc -fopenacc bad.f90 -o program
  fails 'bad.f90:2:.*error: ' hetc -fopenacc -c bad.f90
}

test_a_failed_compile_removes_a_stale_object() {
  echo 'not C' >bad.c
  cp hello.c bad.o
  if hetc -c bad.c 2>/dev/null; then return 1; fi
  [[ ! -e bad.o ]]
}

test_bad_commands() {
  refuses "no such file or directory: 'absent.c'" hetc -fopenacc hello.c absent.c
  refuses "unknown argument '-fopenac'; did you mean '-fopenacc'" hetc -fopenac hello.c
  refuses "unknown offload arch 'emuu'; did you mean 'emu'" hetc -acc --offload-arch=emuu hello.c
  refuses "sm_900.*did you mean 'sm_[0-9]+" hetc -acc --offload-arch=sm_900 hello.c
  refuses "invalid value 'tpu'" hetc -acc=tpu hello.c
  refuses 'invalid linker name' hetc -fuse-ld=absent hello.c twice.c
  refuses 'no input files' hetc -fopenacc
  refuses 'absent/hello.o' hetc -c hello.c -o absent/hello.o
}

test_hipstdpar_says_what_to_install() {
  needs_plugins hip amdgpu
  refuses 'install ROCm.s rocThrust' hetc --hipstdpar -nogpulib -c text.cpp
}

test_no_temporary_folder() {
  TMPDIR=$PWD/absent refuses 'cannot make a temporary folder' hetc hello.c
  TMPDIR=$PWD/absent is_quiet hetc -c hello.c twice.c
}

test_link_errors() {
  refuses 'undefined symbol: fill' hetc -fopenacc --offload-arch=emu main.c
  refuses 'fill.c:[0-9]+.*twice' hetc -fopenacc --offload-arch=emu,sm_90 main.c fill.c
}

test_an_absent_device() {
  export CUDA_VISIBLE_DEVICES=''
  ACC_DEVICE_TYPE=nvidia fails nvidia \
    hetc -fopenacc --offload-arch=cpu,sm_90 --run main.c fill.c twice.c
}

test_archs_that_leave_a_kernel_without_code() {
  is_quiet hetc -fopenacc --offload-arch=cpu,emu -c main.c twice.c
  is_quiet hetc -fopenacc --offload-arch=cpu -c fill.c
  refuses "kernels in 'fill.o' have no code for 'emu', which 'main.o'" hetc main.o fill.o twice.o
  refuses "kernels in 'fill.c' have no code for 'cpu'" \
    hetc -fopenacc --offload-arch=emu main.o fill.c twice.o
  refuses "'main.o' have no code for 'sm_90', which this command" hetc --offload-arch=sm_90 main.o
}

test_damaged_device_code() {
  is_quiet hetc -fopenacc --offload-arch=emu -c main.c
  LC_ALL=C sed -i 's/BC\xc0\xde/BC\xc0\xdf/' main.o
  refuses "device code in 'main.o' is damaged" hetc main.o
}

# The compile waits on a pipe, so the signal always finds it at work.
interrupt() {
  local status=0
  hetc "$@" &
  exec 3>pipe.h
  kill -TERM $!
  wait $! || status=$?
  exec 3>&-
  ((status == 128 + 15))
}

test_a_signal() {
  mkfifo pipe.h
  echo '#include "pipe.h"' >stuck.c
  local before
  before=$(ls -A)
  interrupt -fopenacc stuck.c hello.c -o program
  interrupt -fopenacc -c stuck.c
  [[ $(ls -A) == "$before" ]]
}
