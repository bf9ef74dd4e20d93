# shellcheck shell=bash
# What the `spirv64` target refuses, and what a program says when OpenCL lets it down.

layer=$PWD/tests/opencl/libfault_layer.so
program=$TEST_TMPDIR/faults
hetc -fopenacc -O2 --offload-arch=cpu,spirv64 tests/opencl/sources/faults.c -o "$program"

on_opencl() { ACC_DEVICE_TYPE=opencl "$program" "$@"; }
with_fault() { FAULT=$1 OPENCL_LAYERS=$layer "${@:2}"; }

test_exclusions() {
  local build=(hetc -fopenacc -O1 --offload-arch=spirv64 lacks.c) at='^lacks.c:100: error: '
  refuses "$at.*calls 'j0', which OpenCL does not have" "${build[@]}" -DBESSEL
  refuses "$at.*16-bit floating-point" "${build[@]}" -DHALF
  refuses "$at.*atomic operation on more than 64 bits" "${build[@]}" -DWIDE_ATOMIC -mcx16
  refuses "unknown SPIR-V arch 'spirv32'.*spirv64" hetc -fopenacc --offload-arch=spirv32 lacks.c
}

test_writes_valid_spirv() {
  hetc -fopenacc -O2 --offload-arch=spirv64 -save-temps faults.c
  is_quiet "$POCL_PATH/bin/spirv-val" --target-env opencl2.2 ./*.spv
}

test_only_a_capable_gpu_displaces_multicore() {
  prints '^15.5 on another' "$program" run
  prints '^15.5 on opencl' with_fault gpu "$program" run
  prints '^15.5 on another' with_fault gpu,no-fp64 "$program" run
  prints '^15.5 on another' env -u LD_LIBRARY_PATH OCL_ICD_VENDORS=/dev/null "$program" run
  hetc -fopenacc -O2 --offload-arch=spirv64 faults.c
  prints '^15.5 on opencl' ./a.out run
}

test_output() {
  prints '^ -1\|ok  \|ac\|z\|10000000000\|0.50\|2.5\|%$' on_opencl print
  HETC_OPENCL_OUTPUT_BYTES=9 prints 'warning: .*output is lost' on_opencl print
}

test_trap() {
  refuses 'faults.c:200: error: the kernel trapped' on_opencl trap
  # shellcheck disable=SC2154  # `refuses` sets it.
  [[ $message == *Assertion* && $message != *'after the trap'* ]] || fail "$message"
}

test_out_of_memory() {
  refuses 'faults.c:100: error: out of device memory: .*huge' on_opencl memory
}

test_failed_launch() {
  refuses 'faults.c:200: error: the launch of 2,1,1 gangs .*CL_OUT_OF_RESOURCES' \
    with_fault launch on_opencl run
  refuses 'faults.c:[0-9]+: error: work failed on the OpenCL device: CL_EXEC_STATUS' \
    with_fault wait on_opencl run
}

test_old_driver() {
  local at='faults.c:[0-9]+: error: .*with OpenCL 3.0'
  refuses "$at.* lacks SPIR-V" with_fault no-spirv on_opencl run
  refuses "$at.* lacks shared virtual memory" with_fault no-svm on_opencl run
  refuses "$at.* lacks generic addresses" with_fault no-generic on_opencl run
  refuses "$at.* needs double precision" with_fault no-fp64 on_opencl run
  refuses "$at.*: CL_BUILD_PROGRAM_FAILURE" with_fault build on_opencl run
}
