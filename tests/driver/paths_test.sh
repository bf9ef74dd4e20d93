# shellcheck shell=bash
# Spaces, quotes, commas and accents in the names of inputs, outputs, the current folder and TMPDIR.

odd="é, 'a' \"b\" \$c"

enter_odd_folders() {
  mkdir "$odd" "../$odd"
  TMPDIR=$(realpath "../$odd")
  mv ./*.* "$odd"
  cd "$odd" || exit
}

test_kernels() {
  enter_odd_folders
  mv fill.c "$odd.c"
  is_quiet hetc -fopenacc --offload-arch=cpu,emu,sm_90 -c -MD "$odd.c" twice.c
  is_quiet ar rc "$odd.a" "$odd.o" twice.o
  ACC_DEVICE_TYPE=emu prints 'sum 9900' \
    hetc -fopenacc --offload-arch=cpu,emu,sm_90 -save-temps main.c "$odd.a" -o "$odd" --run
  mv program.f90 "$odd.f90"
  prints 'value 42' hetc -fopenacc -Minfo --run numbers.f90 "$odd.f90" text.cpp twice.c
}

test_device_passes() {
  enter_odd_folders
  echo '__attribute__((device)) int f() { return 1; }' >"$odd.hip"
  local flags=(-nogpuinc -nogpulib -no-hip-rt --offload-arch=gfx90a -fPIC -shared -MD)
  is_quiet hetc "${flags[@]}" "$odd.hip" -o "$odd.so"
  is_quiet hetc "${flags[@]}" -fgpu-rdc "$odd.hip" -o "$odd.so"
  is_quiet hetc "${flags[@]}" -fgpu-rdc --offload-new-driver "$odd.hip" -o "$odd.so"
}

test_the_tools_of_cuda() {
  echo '__attribute__((device)) int f() { return 1; }' >"$odd.cu"
  local command=(hetc -nogpuinc -nogpulib --offload-arch=sm_80 -fPIC -shared "$odd.cu" -o "$odd.so")
  "${command[@]}" -### 2>/dev/null || { echo 'skipped: there is no CUDA toolkit' && return; }
  is_quiet "${command[@]}"
  is_quiet "${command[@]}" -fgpu-rdc -save-temps
}

test_the_script_of_a_crash() {
  enter_odd_folders
  echo '#pragma clang __debug crash' >"$odd.c"
  fails 'this script repeats the failure' hetc -c "$odd.c" -o "$odd.o"
  [[ $(stat -c %A "$TMPDIR"/*) == drwx------ ]]
  rm "$odd.c"
  fails 'Stack dump|#0 ' "$TMPDIR"/hetc-crash-*/repeat.sh
  rm -r "$TMPDIR"/hetc-crash-*
}
