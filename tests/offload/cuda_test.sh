# shellcheck shell=bash disable=SC2154  # `script` is run_cases.sh's, and `bare` is reading.sh's.

# shellcheck source=tests/offload/reading.sh
source "${script%/*}/reading.sh"

archs=--offload-arch=sm_80,sm_90

fat_binary_in() { section .nv_fatbin "$1" && fat_binary_of section; }

test_a_whole_program() {
  is_quiet hetc -O2 $archs -c whole.cu
  is_quiet hetc whole.o -o whole
  same "$(fat_binary_in whole)" "elf:sm_80 elf:sm_90"
  prints '^(7|no device)$' ./whole
}

test_device_calls_across_files_and_an_archive() {
  is_quiet hetc -O2 -fgpu-rdc $archs -c caller.cu
  is_quiet hetc -O2 -fgpu-rdc $archs "${bare[@]}" -c callee.cu unwanted.cu
  is_quiet hetc -O2 -fgpu-rdc $archs "${bare[@]}" -foffload-lto -c member.cu
  same "$(images_of caller.o) $(images_of member.o)" "elf:sm_80 elf:sm_90 ir:sm_80 ir:sm_90"
  ar rcs libparts.a unwanted.o member.o
  echo "-L. -lparts" >libraries
  is_quiet hetc caller.o callee.o @libraries -Wl,--gc-sections -o program
  same "$(fat_binary_in program)" "elf:sm_80 elf:sm_90"
  prints '^(42|no device)$' ./program
  prints 'llvm_offload_entries +PROGBITS +[0-9a-f]+ [0-9a-f]+ 0*[1-9a-f]' llvm-readelf -S program

  is_quiet hetc --offload-arch=sm_90 caller.o callee.o libparts.a -o program
  same "$(fat_binary_in program)" "elf:sm_90"
  refuses "not built for 'sm_86'" hetc --offload-arch=sm_86 caller.o callee.o libparts.a
  fails "shifted.*caller.o" hetc caller.o callee.o
  fails "link_with_hetc" g++ caller.o callee.o
  is_quiet hetc --device-link caller.o callee.o libparts.a -o device.o
  is_quiet g++ caller.o callee.o device.o -L"$CUDA_PATH/lib64" -lcudart -o program

  hetc -fgpu-rdc --offload-arch=sm_80 "${bare[@]}" -c callee.cu
  refuses "'callee.o' has no device code for 'sm_90'" hetc caller.o callee.o libparts.a
}

test_clangs_objects() {
  local clang=(clang -w --cuda-path="$CUDA_PATH" "$archs" "${bare[@]}" -c)
  echo 'int main() {}' >main.c
  "${clang[@]}" small.cu
  is_quiet hetc main.c small.o
  "${clang[@]}" -fgpu-rdc member.cu unwanted.cu
  ar rcs libparts.a unwanted.o
  is_quiet hetc main.c member.o libparts.a
  same "$(fat_binary_in a.out)" "elf:sm_80 elf:sm_90"
}

test_ptx() {
  is_quiet hetc "${bare[@]}" -c small.cu --offload-arch=sm_75,sm_90a
  same "$(fat_binary_in small.o)" "elf:sm_75 elf:sm_90 ptx:sm_75"
  is_quiet hetc "${bare[@]}" -c small.cu $archs --cuda-include-ptx=sm_90 --offload-compress -g -O2
  same "$(fat_binary_in small.o)" "elf:sm_80 elf:sm_90 ptx:sm_90"
  is_quiet hetc "${bare[@]}" -c small.cu $archs --no-cuda-include-ptx=all --cuda-include-ptx=sm_90
  same "$(fat_binary_in small.o)" "elf:sm_80 elf:sm_90 ptx:sm_90"
  is_quiet hetc "${bare[@]}" -fgpu-rdc -foffload-lto -g -fPIC -shared small.cu --offload-arch=sm_75
  same "$(fat_binary_in a.out)" "elf:sm_75 ptx:sm_75"
}

test_one_side() {
  local name=small-cuda-nvptx64-nvidia-cuda
  is_quiet hetc "${bare[@]}" $archs --offload-device-only -S small.cu
  prints '^.target sm_90' cat $name-sm_90.s
  is_quiet hetc "${bare[@]}" $archs --offload-device-only small.cu
  prints 'NVIDIA CUDA' llvm-readelf -h $name-sm_80.o
  prints 'ptx_kernel' hetc "${bare[@]}" --offload-arch=sm_80 --cuda-device-only -S -emit-llvm -o - -x cuda - <small.cu
  refuses "cannot specify -o" hetc "${bare[@]}" $archs --offload-device-only -c small.cu -o both
  is_quiet hetc "${bare[@]}" $archs --offload-host-only -c small.cu
  fails "not found" section .nv_fatbin small.o
  same "$(hetc "${bare[@]}" $archs -E small.cu | grep -o '[a-z]*_side')" host_side
  same "$(hetc "${bare[@]}" $archs --offload-device-only -E small.cu | grep -c device_side)" 2
}

test_all_passes_see_all_archs() {
  echo __CUDA_ARCH_LIST__ >list.cu
  same "$(hetc -nogpuinc $archs --offload-device-only -E -P list.cu | xargs)" "800,900 800,900"
}

test_openmp() {
  needs_plugins openmp
  is_quiet hetc -fopenmp --offload-arch=sm_80 -c root.c target.f90
  same "$(images_of root.o) $(images_of target.o)" "elf:sm_80 elf:sm_80"
}

test_save_temps() {
  mkdir out
  is_quiet hetc "${bare[@]}" $archs -save-temps=obj -c small.cu -o out/small.o
  exists out/small-cuda-nvptx64-nvidia-cuda-sm_{80,90}.{cui,bc,s,o} out/small-host-*.{cui,bc,s} out/*.fatbin
  same "$(fat_binary_in out/small.o)" "elf:sm_80 elf:sm_90"
}

test_a_cmake_project() {
  cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(parts CUDA)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_library(parts STATIC callee.cu member.cu)
add_executable(program caller.cu)
target_link_libraries(program parts)
END
  prints 'identification is Clang' cmake -B build -DCMAKE_CUDA_ARCHITECTURES=80 \
    --toolchain "$(hetc --print-cmake-toolchain)"
  prints 'Built target program' cmake --build build
  prints '^(42|no device)$' build/program
}
