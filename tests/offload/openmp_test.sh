# shellcheck shell=bash disable=SC2154  # `script` is run_cases.sh's.

# shellcheck source=tests/offload/reading.sh
source "${script%/*}/reading.sh"

omp=(-fopenmp -fopenmp-targets=x86_64-pc-linux-gnu)
answer='^on_host=0 kept=1 sum=45$'

test_target_regions_run_with_their_own_memory() {
  prints "$answer" hetc "${omp[@]}" --run target.c root.c -lm
  prints "$answer" hetc "${omp[@]}" -O2 -foffload-lto -flto -save-temps --run -x c++ target.c root.c
}

test_objects_archives_and_libraries() {
  is_quiet hetc "${omp[@]}" -fPIC -c target.c root.c
  same "$(images_of target.o)" elf:generic
  ar rcs libroot.a root.o
  prints "$answer" hetc --run target.o libroot.a -Wl,--gc-sections
  is_quiet hetc -shared target.o root.o -o libwhole.so
  prints "$answer" hetc --run ./libwhole.so
  clang "${omp[@]}" -c root.c
  prints "$answer" hetc --run target.o root.o
}

test_other_forms_of_source() {
  hetc "${omp[@]}" -E root.c -o root.i
  prints "$answer" hetc "${omp[@]}" --run root.i -lm -x c - <target.c
  is_quiet hetc "${omp[@]}" -c device_only.h -o header.pch
  same "$(head -c4 header.pch)" CPCH
  is_quiet hetc "${omp[@]}" --coverage target.c root.c -lm
  prints "$answer" ./a.out
}

test_beside_openacc() {
  needs_plugins openacc emu
  prints '^acc=55 omp=55 on_host=0$' hetc "${omp[@]}" -fopenacc --offload-arch=emu --run both.c
}

test_fortran() {
  refuses "Flang compiles OpenMP target regions only for GPUs" hetc "${omp[@]}" target.f90
  needs_plugins amdgpu
  is_quiet hetc -fopenmp --offload-arch=gfx90a -nogpulib -c target.f90
  same "$(images_of target.o)" ir:gfx90a
}

test_a_gpus_device_library() {
  needs_plugins amdgpu
  echo 'int main() {}' >plain.c
  hetc -fopenmp --offload-arch=gfx90a -nogpulib -c plain.c
  is_quiet hetc --run plain.o
  printf 'int main() {\n#pragma omp target\n  ;\n}\n' >empty.c
  is_quiet hetc -fopenmp --offload-arch=gfx90a -nogpulib -O2 -c empty.c
  refuses "OpenMP's device library.*--libomptarget-amdgpu-bc-path=" hetc empty.o
  echo 'int __kmpc_target_init(void*, void*) { return -1; } void __kmpc_target_deinit() {}' >library.c
  echo 'int __kmpc_get_hardware_thread_id_in_block() { return 0; }' >>library.c
  clang --target=amdgcn-amd-amdhsa -std=c23 -nogpulib -O2 -c -emit-llvm library.c
  llvm-ar rcs libompdevice.a library.bc
  is_quiet hetc empty.o --libomptarget-amdgpu-bc-path=.
  same "$(images_of a.out)" elf:gfx90a
}
