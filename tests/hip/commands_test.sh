# shellcheck shell=bash
# Commands that build HIP programs for emu.

test_a_call_that_emu_lacks_is_a_link_error() {
  fails 'undefined symbol: hipGraphCreate' hetc --offload-arch=emu lacking.hip -lamdhip64
}

test_device_code_that_emu_lacks_is_named() {
  is_quiet hetc --offload-arch=emu -fgpu-rdc -DIN_KERNEL -c lacking.hip
  local link=(hetc --offload-arch=emu lacking.o)
  fails "^lacking.hip:9: error: .*intrinsic 'llvm.amdgcn.s.getreg' \(in 'Lacking" "${link[@]}"
  fails "^lacking.hip:10: error: .*inline assembly 'v_mov_b32 " "${link[@]}"
  fails "^lacking.hip:11: error: undefined device symbol 'Elsewhere\(int\)'" "${link[@]}"
  # Nothing is said of code that never runs.
  [[ $("${link[@]}" 2>&1) != *getpc* ]]
}

test_a_shared_library_uses_the_programs_runtime() {
  is_quiet hetc --offload-arch=emu -DNUMBER=2 -shared -fPIC twin.hip -o libtwin.so
  is_quiet hetc --offload-arch=emu -DNUMBER=3 twin.hip "$PWD/libtwin.so" -o twin
  prints '^sum 13$' ./twin
}

test_a_library_for_a_gpu_gets_a_warning() {
  needs_plugins amdgpu
  is_quiet hetc --offload-arch=gfx90a -nogpulib -fgpu-rdc -O1 -DNUMBER=2 -shared -fPIC twin.hip -o libtwin.so
  is_quiet hetc --offload-arch=emu -DNUMBER=3 twin.hip "$PWD/libtwin.so" -o twin
  fails 'warning: .* not built for emu' ./twin
}
