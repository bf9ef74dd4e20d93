#!/usr/bin/env bash
# run.sh FOLDER FUZZER [LIBFUZZER OPTION...]: builds a fuzzer, and runs it for ten minutes. The
# folder keeps its inputs and findings.

set -euo pipefail
mkdir -p "$1/$2"
inputs=$(realpath "$1/$2")
name=$2
shift 2
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

# seed TEXT...: each is an input.
seed() {
  local i
  for ((i = 1; i <= $#; i++)); do echo "${!i}" >"$inputs/seed$i"; done
}

seed_command_lines() {
  seed '-fopenacc -O2 --offload-arch= cpu,sm_90,gfx90a:xnack+ a.c -o a' \
    '-acc=gpu -gpu=cc80,managed -Minfo=accel b.f90' '-gencode arch=compute_80,code=[sm_80] c.cu' \
    '--as-linker -shared -o a.so e.o -Bstatic -lm' '-fpolyhedral -fpolyhedral-tile-sizes=8,8 emu:wave64'
}

# Every clause on every directive, in C and Fortran, and some that work together.
seed_directives() {
  local directives=({parallel,serial,kernels}{,' loop'} {,enter\ ,exit\ ,host_}data update wait init
    shutdown set declare routine 'routine ( f )' 'parallel | loop' '| | atomic' '| | cache')
  local clauses=({async,wait,num_gangs,num_workers,vector_length,collapse,tile}' ( 2 )' {if,self}' ( n > 0 )'
    {gang,worker,vector,default_async,device_num}' ( n )' 'device_type ( nvidia )' 'default ( none )'
    {self,host,device,copy,copyin,copyout,create,no_create,present,delete,private}' ( b )'
    {firstprivate,use_device,device_resident,link}' ( g )' {deviceptr,attach,detach}' ( p )'
    'reduction ( + : s )' 'bind ( f )' seq auto independent nohost finalize if_present read capture)
  local all=({0,1,2}' '{'parallel loop gang reduction ( + : s ) | loop vector private ( x )',\
'kernels loop tile ( 2 , * ) async ( 1 ) | | atomic update','data copyin ( b ) | update self ( g )'})
  local directive
  for directive in "${directives[@]}"; do
    all+=("${clauses[@]/#/0 $directive }" "${clauses[@]/#/2 $directive }")
  done
  seed "${all[@]}"
}

seed_offload_sections() {
  local hetc=$PWD/bazel-bin/hetc source=$PWD/tests/stored/kernels.c
  cp --no-preserve=mode tests/stored/*.a "$inputs"
  (
    cd "$inputs"
    "$hetc" -fopenacc --offload-arch=cpu,emu -c "$source" -o package.o
    "$hetc" -x hip --offload-arch=gfx90a -nogpulib -nogpuinc -fgpu-rdc -c /dev/null -o images.o
    "$hetc" -x hip --offload-arch=gfx90a -nogpulib -nogpuinc --offload-device-only -c /dev/null \
      -o bundle
    objcopy --dump-section .hetc.offload=package package.o
  )
}

seed_environment() {
  seed 'ACC_DEVICE_TYPE emu HETC_CHECK stale , conflicts HETC_TRANSACTIONS 1 ACC_NUM_CORES 2' \
    'ACC_DEVICE_TYPE emu HETC_COMPARE 1 HETC_COMPARE_TOLERANCE 1e-3 HETC_TRACE 1 ACC_DEVICE_NUM 0' \
    'SLURM_LOCALID 1 SLURM_NODEID 2 SLURM_STEP_TASKS_PER_NODE 2(x3),1 PMI_RANK 1 PMI_SIZE 2' \
    'OMPI_COMM_WORLD_LOCAL_RANK 1 OMPI_COMM_WORLD_LOCAL_SIZE 2 OMPI_COMM_WORLD_SIZE 4'
}

if [[ $name == environment ]]; then
  tools/bazel build --config=asan --nobuild_tests_only "//tests/fuzz:$name"
else
  tools/bazel build --config=asan_compiler //:hetc "//tests/fuzz:$name"
fi
"seed_$name"
exec "bazel-bin/tests/fuzz/$name" -max_total_time=600 -timeout=60 -rss_limit_mb=6000 \
  -close_fd_mask=3 -print_final_stats=1 -artifact_prefix="$inputs-" "$@" "$inputs"
