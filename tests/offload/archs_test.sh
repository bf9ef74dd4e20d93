# shellcheck shell=bash disable=SC2154  # `script` is run_cases.sh's, and `bare` is reading.sh's.
# Which kinds get which archs, and what a missing part is called. It needs no toolkit.

# shellcheck source=tests/offload/reading.sh
source "${script%/*}/reading.sh"

test_each_arch_goes_to_its_kinds() {
  cp small.cu small.hip
  same "$(planned "${bare[@]}" -S --offload-device-only --offload-arch=sm_80,gfx90a,sm_90 small.cu small.hip)" \
    "cuda:sm_80 cuda:sm_90 hip:gfx90a"
  same "$(planned -fopenacc --offload-arch=cpu,gfx803 -w -c root.c "${bare[@]}" small.hip)" \
    "hip+openacc:cpu hip:gfx803 openacc:cpu"
  prints "warning: .*'gfx803' cannot run openacc" \
    hetc -fopenacc --offload-arch=gfx803 -fsyntax-only "${bare[@]}" small.hip
  refuses "'gfx803' cannot run openacc code" hetc -fopenacc --offload-arch=cpu,gfx803 -c root.c
  refuses "'gfx90a' cannot run cuda code" hetc "${bare[@]}" --offload-arch=gfx90a -E small.cu
}

test_archs_are_canonical() {
  local hip=(-x hip "${bare[@]}" -c small.cu)
  same "$(planned "${hip[@]}" --offload-arch=gfx90a:xnack+:sramecc-,gfx90a:sramecc-:xnack+)" \
    "hip:gfx90a:sramecc-:xnack+"
  same "$(planned "${hip[@]}" --offload-arch=gfx90a,gfx908 --no-offload-arch=gfx90a)" "hip:gfx908"
  same "$(planned "${hip[@]}" --offload-arch=gfx90a --no-offload-arch=all --cuda-gpu-arch=gfx1100)" \
    "hip:gfx1100"
  refuses "did you mean 'gfx90a'" hetc "${hip[@]}" --offload-arch=gfx90aa
  refuses "did you mean 'sm_80'" hetc small.cu --offload-arch=sm_80 --no-offload-arch=sm80
  refuses "invalid target ID.*xnack" hetc "${hip[@]}" --offload-arch=gfx90a:xnak+
  refuses "invalid target ID" hetc "${hip[@]}" --offload-arch=gfx90a:xnack+:
  refuses "conflict" hetc "${hip[@]}" --offload-arch=gfx90a,gfx90a:xnack+
}

test_openmp_archs() {
  local omp=(-fopenmp -nogpulib -c root.c)
  same "$(planned "${omp[@]}" --offload-arch=gfx90a,x86_64)" "openmp:gfx90a openmp:$(hetc -dumpmachine)"
  same "$(planned "${omp[@]}" -fopenmp-targets=amdgcn-amd-amdhsa -Xopenmp-target -march=gfx908)" "openmp:gfx908"
  same "$(planned "${omp[@]}" -fopenmp-targets=amdgcn --offload-arch=gfx908,gfx90a)" "openmp:gfx908 openmp:gfx90a"
  same "$(planned "${omp[@]}" -fopenacc --offload-arch=cpu)" "openacc:cpu"
  same "$(planned "${omp[@]}")" ""
  prints "argument unused.*--offload-arch=cpu" hetc "${omp[@]}" --offload-arch=cpu
  refuses "cannot work with '-fopenmp=libgomp'" hetc -fopenmp=libgomp --offload-arch=gfx90a -c root.c
  refuses "needs '-fopenmp'" hetc -fopenmp-targets=x86_64-pc-linux-gnu -c root.c
  refuses "unknown offload arch 'mips-linux-gnu'" hetc "${omp[@]}" -fopenmp-targets=mips-linux-gnu
  refuses "not built for 'gfx90a'" hetc "${omp[@]}" -fopenmp-targets=x86_64 --offload-arch=gfx90a
}

test_options_for_one_side_or_arch() {
  local hip=(-x hip "${bare[@]}" "--offload-arch=gfx908,gfx90a" -E -P small.cu)
  same "$(hetc "${hip[@]}" -Xarch_host -DVALUE=7 -Xarch_gfx90a -DVALUE=9 | grep -o '= . + offset' | cut -c3 | xargs)" "1 9 7"
  same "$(hetc "${hip[@]}" -Xarch_device -DVALUE=5 | grep -o '= . + offset' | cut -c3 | xargs)" "5 5 1"
  prints "argument unused.*-Xarch_gfx1100" hetc "${hip[@]}" -Xarch_gfx1100 -DVALUE=9
}

test_missing_parts_say_what_to_install() {
  refuses "install NVIDIA's" hetc --cuda-path=none -c whole.cu
  refuses "no CUDA toolkit at '.'.*install" hetc --cuda-path=. -c whole.cu
  refuses "install .*rocm-device-libs" hetc --rocm-path=. -x hip -c whole.cu
  refuses "install .*libamdhip64-dev" hetc --hip-path=. -nogpulib -x hip -c whole.cu
}

test_standard_parallelism_makes_cxx_hip() {
  mkdir -p thrust rocprim
  touch hipstdpar_lib.hpp a.cpp
  prints '"amdgcn-amd-amdhsa".*--hipstdpar.*"hip" "a.cpp"' hetc -### --hipstdpar --hipstdpar-path=. \
    --hipstdpar-thrust-path=. --hipstdpar-prim-path=. -nogpulib --offload-arch=gfx90a a.cpp
}

test_the_graph_is_drawn() {
  cp small.cu 'a "b".hip'
  hetc --print-actions=dot "${bare[@]}" --offload-arch=gfx908,gfx90a -c 'a "b".hip' >graph.dot
  prints '^digraph' cat graph.dot
  prints 'label="input\\na \\"b\\".hip' cat graph.dot
  same "$(grep -c 'label="compiler.*gfx.*shape=box' graph.dot)" 2
  prints '^  0 -> 1;' cat graph.dot
}
