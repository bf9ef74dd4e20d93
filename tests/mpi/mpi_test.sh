# shellcheck shell=bash

examples=$PWD/examples/mpi
export OMPI_CC=hetc OMPI_CXX=hetc++ OMPI_FC=hetfort

# The ranks are local processes that talk through shared memory, and to mpirun over loopback.
on_ranks() {
  TMPDIR=/tmp mpirun --allow-run-as-root --oversubscribe --mca btl self,vader --mca pml ob1 \
    --mca plm isolated --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1 -n "$@"
}

test_the_wrappers() {
  is_quiet mpicc -fopenacc -O2 --offload-arch=cpu,emu "$examples/halo.c" -o halo_c -lm
  is_quiet mpif90 -fopenacc -O2 --offload-arch=cpu,emu "$examples/halo.f90" -o halo_fortran
  for program in halo_c halo_fortran; do
    ACC_DEVICE_TYPE=multicore prints '^2 ranks: right' on_ranks 2 ./$program
    ACC_DEVICE_TYPE=emu prints '^3 ranks: right' on_ranks 3 ./$program
  done
}

test_cmake() {
  needs_plugins openacc
  unset OMPI_CC OMPI_CXX OMPI_FC
  prints 'Found MPI_Fortran' cmake --toolchain "$(hetc --print-cmake-toolchain)" -S "$examples" -B build
  prints 'Built target halo_fortran' cmake --build build
  prints '^2 ranks: right' on_ranks 2 build/halo_c
  prints '^2 ranks: right' on_ranks 2 build/halo_fortran
}

test_the_mpi_module_beside_the_header() {
  is_quiet mpif90 -c communicator.f90
  # Flang warns that the header declares two functions without the module's interfaces.
  is_quiet mpif90 -w collectives.f90 communicator.o
  prints '^sum 3' on_ranks 2 ./a.out
}

test_ranks_share_the_node() {
  is_quiet mpicxx -fopenacc --offload-arch=cpu,emu -x c++ placement.c -o placement
  local cores half
  cores=$(./placement | grep -oP 'team \K[0-9]+')
  half=$((cores > 1 ? cores / 2 : 1))
  prints "team $cores " on_ranks 1 ./placement
  prints "team $half " on_ranks 2 ./placement
  prints "team $half " on_ranks 2 --bind-to none sh -c './placement; true'
  prints 'team 3 ' on_ranks 2 -x ACC_NUM_CORES=3 ./placement
  [[ $(on_ranks 3 ./placement | grep -oP 'emu \K.*' | sort | xargs) == '0 0 1' ]]
  [[ $(ACC_DEVICE_TYPE=emu ACC_DEVICE_NUM=1 on_ranks 2 ./placement | grep -c 'emu 1') == 2 ]]
  prints 'no device 3 of type emu, so this rank shares device 1' on_ranks 2 ./placement 3
  MPI_LOCALRANKID=1 MPI_LOCALNRANKS=2 prints "team $half emu 1" ./placement
  SLURM_LOCALID=1 SLURM_NODEID=2 SLURM_STEP_TASKS_PER_NODE='1(x2),2,1' prints "team $half emu 1" ./placement
}

test_a_library_that_gfortran_built() {
  mkdir library
  (cd library && gfortran -c ../library.f90)
  is_quiet hetfort -I library library_user.f90 library/library.o
  is_quiet ./a.out
  printf 'use shapes\ncall needs_descriptor([1.0])\nend\n' >descriptor.f90
  fails 'needs_descriptor' hetfort -I library -c descriptor.f90
  gzip -dc <library/shapes.mod | head -c 900 | gzip >shapes.mod
  fails "shapes.mod' is damaged" hetfort -c descriptor.f90
}
