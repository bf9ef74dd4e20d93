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

test_truncated_inputs() {
  is_quiet hetc -fopenacc --offload-arch=emu -c main.c fill.c twice.c
  is_quiet hetc -fopenacc --offload-arch=emu -c -flto fill.c -o lto.o
  is_quiet ar rc fill.a twice.o fill.o
  local file
  for file in fill.o lto.o fill.a; do
    head -c -2000 $file >cut-$file
    refuses "'cut-$file' is truncated" hetc main.o twice.o cut-$file
    refuses "'cut-$file' is truncated" hetc --device-link main.o twice.o cut-$file -o device.o
  done
}

test_a_symbol_table_past_the_end() {
  is_quiet hetc -fopenacc --offload-arch=emu -c main.c fill.c twice.c
  local headers index
  headers=$(od -An -j40 -N8 -tu8 fill.o)
  index=$(readelf -SW fill.o | sed -n 's/.*\[ *\([0-9]*\)\] \.symtab.*/\1/p')
  # The fifth byte of its size.
  printf '\x18' | dd of=fill.o bs=1 seek=$((headers + 64 * index + 36)) conv=notrunc status=none
  refuses "'fill.o' is truncated or damaged" hetc main.o twice.o fill.o
}

# Each number as eight bytes.
numbers() {
  local number
  for number in "$@"; do printf '%b\0\0\0\0\0\0\0' "\\x$(printf %02x "$number")"; done
}

test_inputs_of_a_newer_compiler() {
  is_quiet hetc -c hello.c
  # An offload binary of version $1, whose one string is hetc=9.
  with_package() {
    { printf '\x10\xff\x10\xad%b\0\0\0' "\\x0$1" && numbers 96 32 40 0 72 1 96 0 88 93 &&
      printf 'hetc\0%s\0\0' 9; } >package
    objcopy --add-section .hetc.offload=package hello.o new.o
  }
  with_package 1
  refuses "'new.o' has format 9 and this hetc reads" hetc new.o
  with_package 9
  refuses "'new.o' has the format of a newer LLVM" hetc new.o
  { printf 'CCOB\x09\0\x01\0' && numbers 40 40 0 0; } >bundle.o
  refuses "'bundle.o' is .* of a newer format" hetc hello.o bundle.o
  hetc -fopenacc --offload-arch=sm_90 -c twice.c -### 2>&1 | sed s/sm_90/sm_999/ | sh
  refuses "'twice.o' is built for 'sm_999'" hetc hello.o twice.o
}

# with_room KILOBYTES COMMAND...: no file can grow beyond that.
with_room() (ulimit -f "$1" && exec "${@:2}")

test_a_full_disk() {
  local flags=(-fopenacc --offload-arch=emu)
  refuses 'File too large' with_room 1 hetc "${flags[@]}" -c fill.c
  fails 'File too large' with_room 0 hetc "${flags[@]}" -MD main.c fill.c twice.c
  is_quiet hetc "${flags[@]}" -c main.c fill.c twice.c
  refuses 'File too large' with_room 1 hetc main.o fill.o twice.o
  refuses 'File too large' with_room 100 hetc main.o fill.o twice.o
  refuses 'No space left on device' hetc -c hello.c -o /dev/full
  fails 'No space left on device' hetc main.o fill.o twice.o -o /dev/full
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
